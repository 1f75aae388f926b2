// The audit log, and verifying its chain.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { api, ask, type Row } from "../api";
import { Loaded, useLoad } from "../load";
import { Badge, Block, Choice, counted, Entry, PAGE_ROWS, Pager, SubjectLink, Table, Title, When } from "../parts";
import { amend, type Query } from "../route";

function Verification(): JSX.Element {
  const result = useLoad(() => ask(api.GET("/schemareg/v1/audit/verification")), []);
  return (
    <Loaded from={result}>
      {({ head, problems }) =>
        problems.length === 0 ? (
          <p class="notice good" role="status">
            The chain is intact through row {head.seq}, whose hash is <code>{head.hash}</code>. Keep that elsewhere to
            detect a rewrite.
          </p>
        ) : (
          <>
            <p class="notice error" role="alert">
              The log shows {counted(problems.length, "sign")} of tampering.
            </p>
            <Table
              label="Problems"
              rows={problems}
              empty=""
              columns={{
                Row: (row) => row.seq,
                Table: (row) => row.relation,
                Problem: (row) => row.problem,
                Detail: (row) => row.detail,
              }}
            />
          </>
        )
      }
    </Loaded>
  );
}

function Change({ row }: { row: Row<"audit_log"> }): JSX.Element {
  const version = ((row.after ?? row.before) as { version?: number } | null)?.version;
  return (
    <details>
      <summary>
        <Badge tone={row.alert ? "warning" : ""}>{row.action}</Badge> {version !== undefined && `version ${version}`}
        {row.old_level !== row.new_level && `${row.old_level} → ${row.new_level}`}
      </summary>
      <Block label={`Row ${row.seq}`} text={JSON.stringify(row, null, 2)} />
    </details>
  );
}

export function Audit({ query }: { query: Query }): JSX.Element {
  const [verifications, setVerifications] = useState(0);
  const { subject, actor, action, alerts, before } = query;
  const filters = { subject, actor, action, alerts: Boolean(alerts), before: before ? Number(before) : undefined };
  const page = useLoad(
    () =>
      ask(
        api.GET("/schemareg/v1/audit", { params: { query: { ...filters, newest_first: true, limit: PAGE_ROWS + 1 } } }),
      ),
    [filters],
    150,
  );
  const filter = (name: string) => (value: string) => amend({ [name]: value, before: null });
  return (
    <>
      <div class="bar spread">
        <Title text="Audit log" />
        <button onClick={() => setVerifications(verifications + 1)}>Verify the chain</button>
      </div>
      {verifications > 0 && <Verification key={verifications} />}
      <div class="filters">
        <Entry label="Subject" hint="Its whole name" isWide value={subject} onInput={filter("subject")} />
        <Entry label="Actor" value={actor} onInput={filter("actor")} />
        <Entry label="Action" hint="register" value={action} onInput={filter("action")} />
        <Choice
          label="Show"
          options={{ yes: "Alerts only" }}
          any="Everything"
          value={alerts}
          onChange={filter("alerts")}
        />
      </div>
      <Loaded from={page}>
        {(rows) => (
          <>
            <Table
              label="Changes"
              rows={rows.slice(0, PAGE_ROWS)}
              empty="No change matches. The filters take whole names."
              columns={{
                Row: (row) => row.seq,
                When: (row) => <When at={row.at} />,
                Who: (row) => (
                  <>
                    {row.actor} <span class="muted">by {row.front}</span>
                  </>
                ),
                Subject: (row) =>
                  row.relation === "versions" ? <SubjectLink subject={row.subject} /> : <code>{row.subject}</code>,
                Change: (row) => <Change row={row} />,
                Why: (row) => row.reason,
              }}
            />
            <Pager
              parameter="before"
              at={before}
              next={rows.length > PAGE_ROWS ? (rows[PAGE_ROWS - 1]?.seq ?? null) : null}
            />
          </>
        )}
      </Loaded>
    </>
  );
}
