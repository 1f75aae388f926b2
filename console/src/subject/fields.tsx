// A version's fields as a tree, of which only a part is drawn at a time.
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { api, ask, type Row } from "../api";
import { Loaded, useLoad } from "../load";
import { Badge, counted, Entry } from "../parts";
import { amend } from "../route";
import { versionPath } from "./actions";
import type { TabProps } from "./subject";

const ROWS_AT_ONCE = 200;
const MOST_OPEN_AT_FIRST = 60;
const DEEPEST_INDENT = 12;
const LONGEST_DOC = 180;

interface Node {
  field: Row<"version_fields">;
  depth: number;
  parent?: Node;
  hasChildren: boolean;
}

/** The rows come parents first, and a child's path continues its parent's. */
function treeOf(fields: Row<"version_fields">[]): Node[] {
  let parent: Node | undefined;
  return fields.map((field) => {
    const path = field.path ?? "";
    while (
      parent &&
      !(path.startsWith(parent.field.path ?? "") && /^[.[{]/.test(path.slice(parent.field.path?.length)))
    ) {
      parent = parent.parent;
    }
    if (parent) parent.hasChildren = true;
    return (parent = { field, depth: parent ? parent.depth + 1 : 0, parent, hasChildren: false });
  });
}

function Doc({ text }: { text: string }): JSX.Element {
  const [isWhole, setWhole] = useState(false);
  if (text.length <= LONGEST_DOC) return <>{text}</>;
  return (
    <>
      {isWhole ? text : `${text.slice(0, LONGEST_DOC).replace(/\s\S*$/, "")}…`}{" "}
      <button class="link" onClick={() => setWhole(!isWhole)}>
        {isWhole ? "less" : "more"}
      </button>
    </>
  );
}

function Line(props: { node: Node; isFlat: boolean; isOpen: boolean; onToggle: () => void }): JSX.Element {
  const { field, depth, hasChildren } = props.node;
  const isNested = !props.isFlat && depth > 0;
  return (
    <tr style={{ "--depth": isNested ? Math.min(depth, DEEPEST_INDENT) : 0 }}>
      <td class="field">
        {hasChildren && !props.isFlat && (
          <button
            class="twist"
            aria-expanded={props.isOpen}
            aria-label={`Fields of ${field.path}`}
            onClick={props.onToggle}
          />
        )}
        <code class={field.deprecated ? "gone" : ""}>{isNested ? field.name : field.path}</code>
      </td>
      <td>
        <code class="type">{field.type}</code>
        {field.nullable && <span class="muted"> or null</span>}
        {field.default_value !== null && field.default_value !== "null" && (
          <code class="muted"> = {field.default_value}</code>
        )}
      </td>
      <td class="doc">
        {field.deprecated && <Badge tone="warning">deprecated</Badge>}
        {field.tags?.map((tag) => (
          <Badge tone="accent">{tag}</Badge>
        ))}
        <Doc text={field.doc ?? ""} />
      </td>
    </tr>
  );
}

function Tree({ fields, filter }: { fields: Row<"version_fields">[]; filter: string }): JSX.Element {
  const nodes = useMemo(() => treeOf(fields), [fields]);
  const [toggled, setToggled] = useState(new Set<string | null>());
  const [most, setMost] = useState(ROWS_AT_ONCE);
  const isOpen = (node: Node) => nodes.length <= MOST_OPEN_AT_FIRST !== toggled.has(node.field.path);
  const isShown = (node: Node): boolean => !node.parent || (isOpen(node.parent) && isShown(node.parent));
  const matches = ({ field }: Node) =>
    [field.path, field.doc, ...(field.tags ?? [])].join(" ").toLowerCase().includes(filter.toLowerCase());
  const shown = nodes.filter(filter ? matches : isShown);

  function toggle({ field: { path } }: Node): void {
    const next = new Set(toggled);
    if (!next.delete(path)) next.add(path);
    setToggled(next);
  }

  if (nodes.length === 0) return <p class="empty">This schema has no fields. Its source says what it holds.</p>;
  return (
    <>
      <div class="filters">
        <Entry
          label={`Filter ${counted(nodes.length, "field")}`}
          type="search"
          isWide
          value={filter}
          onInput={(field) => amend({ field })}
        />
      </div>
      <div class="table" tabIndex={0} role="region" aria-label="Fields">
        <table class="tree">
          <thead>
            <tr>
              <th scope="col">Field</th>
              <th scope="col">Type</th>
              <th scope="col">Tags and doc</th>
            </tr>
          </thead>
          <tbody>
            {shown.slice(0, most).map((node) => (
              <Line node={node} isFlat={filter !== ""} isOpen={isOpen(node)} onToggle={() => toggle(node)} />
            ))}
          </tbody>
        </table>
      </div>
      {shown.length === 0 && <p class="empty">No field has that in its path, doc or tags.</p>}
      {shown.length > most && (
        <p class="pager">
          <button onClick={() => setMost(most + 5 * ROWS_AT_ONCE)}>Show more of the other {shown.length - most}</button>
        </p>
      )}
    </>
  );
}

export function Fields({ version: { subject, version }, query }: TabProps): JSX.Element {
  const params = { path: versionPath(subject, version) };
  const fields = useLoad(
    () => ask(api.GET("/schemareg/v1/subjects/{subject}/versions/{version}/fields", { params })),
    [params],
  );
  return <Loaded from={fields}>{(rows) => <Tree fields={rows} filter={query.field ?? ""} />}</Loaded>;
}
