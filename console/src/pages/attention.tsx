// What needs a look.
import type { JSX } from "preact";
import { api, ask, type Row } from "../api";
import { Loaded, useLoad } from "../load";
import { Badge, Choice, OffsetPager, PAGE_ROWS, pageAt, SubjectLink, Table, Title, When } from "../parts";
import { changed, go, type Query } from "../route";
import { Acknowledge, SetLevel } from "../subject/actions";

const KINDS: Record<string, string> = {
  accepted_warning: "Accepted with a warning",
  level_none: "Level is NONE",
  override_lapsing: "Level about to lapse",
  consumer_on_deleted: "Consumer on a deleted version",
  consumer_on_deprecated: "Consumer on a deprecated subject",
  function_missing: "Function missing",
  table_drift: "Table has drifted",
  below_minimum_level: "Below the minimum level",
  imported_break: "Imported break",
  policy_violation: "Against a policy",
};

const isScope = (subject: string | null) => subject === null || /^:\.[^:]*:$/.test(subject);

function Remedy({ row: { kind, subject, version } }: { row: Row<"attention"> }): JSX.Element | null {
  const asks = kind === "accepted_warning" && subject !== null;
  const me = useLoad(
    async () => (asks ? ask(api.GET("/schemareg/v1/me", { params: { query: { subject } } })) : null),
    [subject],
  );
  if (subject === null) return null;
  if (me.value) return <Acknowledge subject={subject} version={version ?? 0} mayWrite={me.value.may_write ?? false} />;
  return kind?.includes("level") || kind === "override_lapsing" ? <SetLevel subject={subject} /> : null;
}

export function Attention({ query }: { query: Query }): JSX.Element {
  const page = useLoad(
    () => ask(api.GET("/schemareg/v1/attention", { params: { query: { kind: query.kind, ...pageAt(query.offset) } } })),
    [query],
  );
  return (
    <>
      <Title text="Attention" />
      <div class="filters">
        <Choice
          label="Kind"
          options={KINDS}
          any="Any"
          value={query.kind}
          onChange={(kind) => go(changed({ kind, offset: null }))}
        />
      </div>
      <Loaded from={page}>
        {(rows) => (
          <>
            <Table
              label="Items that need a look"
              rows={rows.slice(0, PAGE_ROWS)}
              empty="Nothing needs a look. Warnings, lapsing levels and stranded consumers will show here."
              columns={{
                Subject: (row) => (
                  <>
                    {isScope(row.subject) ? (
                      <code>{row.subject}</code>
                    ) : (
                      <SubjectLink subject={row.subject} version={row.version} />
                    )}
                    {row.version !== null && <div class="muted">version {row.version}</div>}
                  </>
                ),
                What: (row) => (
                  <>
                    <Badge tone="warning">{KINDS[row.kind ?? ""] ?? row.kind}</Badge> <code>{row.rule}</code>
                    <p>{row.detail}</p>
                    {row.expires_at && (
                      <p class="muted">
                        Until <When at={row.expires_at} />
                      </p>
                    )}
                  </>
                ),
                Since: (row) => (
                  <>
                    <When at={row.since} />
                    <div class="muted">{[row.actor, row.reason].filter(Boolean).join(": ")}</div>
                  </>
                ),
                Action: (row) => <Remedy row={row} />,
              }}
            />
            <OffsetPager at={query.offset} rows={rows} />
          </>
        )}
      </Loaded>
    </>
  );
}
