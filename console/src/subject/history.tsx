// A subject's versions, and comparing two of them.
import type { JSX } from "preact";
import { api, ask, named } from "../api";
import { SideBySide } from "../editor/code";
import { Changes } from "../findings";
import { readable } from "../json";
import { Loaded, useLoad } from "../load";
import { Badge, Choice, OffsetPager, PAGE_ROWS, pageAt, Table, When } from "../parts";
import { changed, go, subjectHref } from "../route";
import { Acknowledge, Delete, Restore, versionPath } from "./actions";
import type { TabProps } from "./subject";

export function History({ about: { subject, may_write: mayWrite }, query }: Omit<TabProps, "version">): JSX.Element {
  const params = { path: named(subject), query: pageAt(query.offset) };
  const page = useLoad(() => ask(api.GET("/schemareg/v1/subjects/{subject}/versions", { params })), [params]);
  return (
    <Loaded from={page}>
      {(rows) => (
        <>
          <Table
            label="Versions"
            rows={rows.slice(0, PAGE_ROWS)}
            empty="There are no more versions."
            columns={{
              Version: ({ version, state }) =>
                state === "live" ? (
                  <a href={subjectHref(subject, { version })}>v{version}</a>
                ) : (
                  <>
                    v{version} <Badge tone="error">deleted</Badge>
                  </>
                ),
              Id: (row) => row.id,
              Registered: (row) => (
                <>
                  <When at={row.created_at} />
                  <div class="muted">{row.created_by}</div>
                </>
              ),
              Why: ({ reason, version, state, has_warnings }) => (
                <>
                  {reason}{" "}
                  {has_warnings && state === "live" && (
                    <a class="badge warning" href={subjectHref(subject, { version, tab: "review" })}>
                      warnings
                    </a>
                  )}
                </>
              ),
              Actions: ({ version, state, has_warnings }) => {
                const on = { subject, mayWrite, version: version ?? 0 };
                if (state !== "live") return <Restore {...on} />;
                return (
                  <span class="bar tight">
                    {version !== 1 && <a href={subjectHref(subject, { tab: "compare", to: version })}>Changes</a>}
                    {has_warnings && <Acknowledge {...on} />}
                    <Delete {...on} />
                  </span>
                );
              },
            }}
          />
          <OffsetPager at={query.offset} rows={rows} />
        </>
      )}
    </Loaded>
  );
}

function Comparison({
  subject,
  from,
  to,
  format,
}: {
  subject: string;
  from: number;
  to: number;
  format: string;
}): JSX.Element {
  const source = async (version: number) => {
    const params = { path: versionPath(subject, version) };
    return readable(
      (await ask(api.GET("/schemareg/v1/subjects/{subject}/versions/{version}/source", { params }))).source,
      format,
    );
  };
  const params = { path: named(subject), query: { from: String(from), to: String(to) } };
  const loaded = useLoad(
    () => Promise.all([ask(api.GET("/schemareg/v1/subjects/{subject}/diff", { params })), source(from), source(to)]),
    [params],
  );
  return (
    <Loaded from={loaded}>
      {([changes, before, after]) => (
        <>
          <h2>By field</h2>
          <Changes rows={changes} />
          <h2>As text</h2>
          <SideBySide before={before} after={after} format={format} />
        </>
      )}
    </Loaded>
  );
}

export function Compare({ version: { subject, version, schemaType }, query }: TabProps): JSX.Element {
  const versions = useLoad(
    () => ask(api.GET("/subjects/{subject}/versions", { params: { path: named(subject) } })),
    [subject],
  );
  return (
    <Loaded from={versions}>
      {(numbers) => {
        const to = Number(query.to ?? version);
        const from = Number(query.from ?? numbers.findLast((number) => number < to) ?? to);
        const options = numbers.toReversed().map(String);
        if (numbers.length < 2)
          return <p class="empty">There is one version so far, and nothing to compare it with.</p>;
        return (
          <>
            <div class="filters">
              <Choice
                label="From version"
                options={options}
                value={String(from)}
                onChange={(value) => go(changed({ from: value, to }))}
              />
              <Choice
                label="To version"
                options={options}
                value={String(to)}
                onChange={(value) => go(changed({ from, to: value }))}
              />
            </div>
            <Comparison subject={subject} from={from} to={to} format={schemaType} />
          </>
        );
      }}
    </Loaded>
  );
}
