// The small pieces that every page is made of.
import type { ComponentChildren, JSX } from "preact";
import { useEffect } from "preact/hooks";
import { splitSubject } from "./api";
import { changed, subjectHref } from "./route";

export const PAGE_ROWS = 50;

export function Title(props: { text: string; children?: ComponentChildren }): JSX.Element {
  useEffect(() => {
    document.title = `${props.text} · pg_schemareg`;
  }, [props.text]);
  return <h1>{props.children ?? props.text}</h1>;
}

export const Badge = (props: { tone?: string | null; children: ComponentChildren }): JSX.Element => (
  <span class={`badge ${props.tone ?? ""}`}>{props.children}</span>
);

export const LevelBadge = ({ level }: { level: string | null }): JSX.Element => (
  <Badge tone={level === "NONE" ? "warning" : ""}>{level}</Badge>
);

export function When({ at }: { at: string | null }): JSX.Element | null {
  if (at === null) return null;
  return (
    <time dateTime={at} title={at}>
      {new Date(at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" })}
    </time>
  );
}

export function SubjectName({ subject }: { subject: string }): JSX.Element {
  const { context, name } = splitSubject(subject);
  return (
    <>
      {context !== "." && <span class="context">:{context}:</span>}
      {name}
    </>
  );
}

export const SubjectLink = (props: { subject: string | null; version?: number | null }): JSX.Element => (
  <a class="name" href={subjectHref(props.subject, { version: props.version })}>
    <SubjectName subject={props.subject ?? ""} />
  </a>
);

export function Table<T>(props: {
  label: string;
  rows: T[];
  empty: ComponentChildren;
  columns: Record<string, (row: T) => ComponentChildren>;
}): JSX.Element {
  const columns = Object.entries(props.columns);
  if (props.rows.length === 0) return <p class="empty">{props.empty}</p>;
  return (
    <div class="table" tabIndex={0} role="region" aria-label={props.label}>
      <table>
        <thead>
          <tr>
            {columns.map(([name]) => (
              <th scope="col">{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {props.rows.map((row) => (
            <tr key={JSON.stringify(row)}>
              {columns.map(([name, cell]) => (
                <td data-column={name}>{cell(row)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** For a list that was asked for one row more than a page. */
export function Pager(props: { parameter: string; at?: string; next: string | number | null }): JSX.Element | null {
  if (props.at === undefined && props.next === null) return null;
  return (
    <p class="pager">
      {props.at !== undefined && <a href={changed({ [props.parameter]: null })}>First page</a>}
      {props.next !== null && <a href={changed({ [props.parameter]: props.next })}>Next page</a>}
    </p>
  );
}

export const pageAt = (offset?: string): { offset: number; limit: number } => ({
  offset: Number(offset ?? 0),
  limit: PAGE_ROWS + 1,
});

export const OffsetPager = (props: { at?: string; rows: unknown[] }): JSX.Element => (
  <Pager
    parameter="offset"
    at={props.at}
    next={props.rows.length > PAGE_ROWS ? Number(props.at ?? 0) + PAGE_ROWS : null}
  />
);

export function Choice(props: {
  label: string;
  value?: string;
  options: Record<string, string> | string[];
  any?: string;
  onChange: (value: string) => void;
}): JSX.Element {
  const options = Array.isArray(props.options)
    ? props.options.map((each) => [each, each])
    : Object.entries(props.options);
  return (
    <label>
      {props.label}
      <select value={props.value ?? ""} onChange={(event) => props.onChange(event.currentTarget.value)}>
        {props.any !== undefined && <option value="">{props.any}</option>}
        {options.map(([value, text]) => (
          <option value={value}>{text}</option>
        ))}
      </select>
    </label>
  );
}

export const Entry = (props: {
  label: string;
  value?: string;
  type?: "text" | "search" | "number";
  hint?: string;
  isWide?: boolean;
  onInput: (value: string) => void;
}): JSX.Element => (
  <label class={props.isWide ? "wide" : ""}>
    {props.label}
    <input
      type={props.type as "text"}
      value={props.value ?? ""}
      placeholder={props.hint}
      spellcheck={false}
      autocapitalize="off"
      onInput={(event) => props.onInput(event.currentTarget.value)}
    />
  </label>
);

export const Tabs = (props: { label: string; current: string; links: [string, string, string][] }): JSX.Element => (
  <nav class="tabs" aria-label={props.label}>
    {props.links.map(([key, text, target]) => (
      <a href={target} aria-current={key === props.current ? "page" : undefined}>
        {text}
      </a>
    ))}
  </nav>
);

export const Block = ({ label, text }: { label: string; text: string }): JSX.Element => (
  <pre tabIndex={0} role="region" aria-label={label}>
    {text}
  </pre>
);

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;
