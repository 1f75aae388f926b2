// Policies, owners and waivers.
import type { ComponentChildren, JSX } from "preact";
import { Action, type Values } from "../action";
import { api, ask, named } from "../api";
import { Loaded, useLoad, type Loading } from "../load";
import { Badge, OffsetPager, PAGE_ROWS, pageAt, SubjectLink, Table, Tabs, Title, When } from "../parts";
import { href, type Query } from "../route";
import { useAdminBar } from "../session";
import { SetLevel } from "../subject/actions";

interface Props {
  offset?: string;
  bar: string | null;
}

const PATTERN = { name: "pattern", label: "Pattern, as for LIKE", isRequired: true };

function Paged<T>(props: {
  label: string;
  from: Loading<T[]>;
  offset?: string;
  empty: string;
  columns: Record<string, (row: T) => ComponentChildren>;
}): JSX.Element {
  return (
    <Loaded from={props.from}>
      {(rows) => (
        <>
          <Table label={props.label} rows={rows.slice(0, PAGE_ROWS)} empty={props.empty} columns={props.columns} />
          <OffsetPager at={props.offset} rows={rows} />
        </>
      )}
    </Loaded>
  );
}

const Origin = (props: { at: string | null; by: string | null; reason: string | null }): JSX.Element => (
  <>
    <When at={props.at} />
    <div class="muted">{[props.by, props.reason].filter(Boolean).join(": ")}</div>
  </>
);

async function setPolicy({ pattern = "", rule = "", options = "{}", severity, reason }: Values): Promise<string> {
  const body = {
    pattern,
    rule,
    options: JSON.parse(options) as Record<string, unknown>,
    severity: severity as "error",
    reason,
  };
  await ask(api.PUT("/schemareg/v1/policies", { body }));
  return `${rule} now applies to ${pattern}.`;
}

function Policies({ offset, bar }: Props): JSX.Element {
  const rows = useLoad(() => ask(api.GET("/schemareg/v1/policies", { params: { query: pageAt(offset) } })), [offset]);
  return (
    <>
      <div class="bar below">
        <Action
          label="Set a policy"
          bar={bar}
          inputs={[
            PATTERN,
            { name: "rule", label: "Rule, such as minimum_level or protect_consumers", isRequired: true },
            { name: "options", label: "Options, in JSON", initial: "{}" },
            { name: "severity", label: "Severity", options: ["error", "warning", "info"] },
          ]}
          explain={() => (
            <p>It will judge every new version of the subjects that match, on every front. Existing versions stay.</p>
          )}
          run={setPolicy}
        />
      </div>
      <Paged
        label="Policies"
        from={rows}
        offset={offset}
        empty="There are no policies, so only the levels decide. Set one to add a house rule."
        columns={{
          Pattern: (row) => <code>{row.pattern}</code>,
          Rule: (row) => <code>{row.rule}</code>,
          Options: (row) => JSON.stringify(row.options) !== "{}" && <code>{JSON.stringify(row.options)}</code>,
          Severity: (row) => <Badge tone={row.severity}>{row.severity}</Badge>,
          Set: (row) => <Origin at={row.set_at} by={row.set_by} reason={row.reason} />,
          Action: ({ pattern, rule }) => (
            <Action
              label="Drop"
              tone="danger"
              bar={bar}
              explain={() => (
                <p>
                  New versions of subjects like {pattern} will no longer be held to {rule}.
                </p>
              )}
              run={async ({ reason }) => {
                await ask(
                  api.DELETE("/schemareg/v1/policies", {
                    params: { query: { pattern: pattern ?? "", rule: rule ?? "", reason } },
                  }),
                );
                return "The policy is dropped.";
              }}
            />
          ),
        }}
      />
    </>
  );
}

function Owners({ offset, bar }: Props): JSX.Element {
  const rows = useLoad(() => ask(api.GET("/schemareg/v1/owners", { params: { query: pageAt(offset) } })), [offset]);
  return (
    <>
      <div class="bar below">
        <Action
          label="Add an owner"
          bar={bar}
          inputs={[PATTERN, { name: "role", label: "Role", isRequired: true }, { name: "contact", label: "Contact" }]}
          explain={() => (
            <p>
              Only owners and admins will be able to write to the subjects that match. Other writers will be refused.
            </p>
          )}
          run={async ({ pattern = "", role = "", contact, reason }) => {
            await ask(api.PUT("/schemareg/v1/owners", { body: { pattern, role, contact, reason } }));
            return `${role} now owns ${pattern}.`;
          }}
        />
      </div>
      <Paged
        label="Owners"
        from={rows}
        offset={offset}
        empty="No subject has an owner, so every writer may write to all. Add one to reserve some for a team."
        columns={{
          Pattern: (row) => <code>{row.pattern}</code>,
          Role: (row) => row.role,
          Contact: (row) => row.contact,
          Granted: (row) => <Origin at={row.granted_at} by={row.granted_by} reason={row.reason} />,
          Action: ({ pattern, role }) => (
            <Action
              label="Revoke"
              tone="danger"
              bar={bar}
              explain={() => (
                <p>
                  {role} will no longer own {pattern}. A subject that is left with no owner is open to every writer.
                </p>
              )}
              run={async ({ reason }) => {
                await ask(
                  api.DELETE("/schemareg/v1/owners", {
                    params: { query: { pattern: pattern ?? "", role: role ?? "", reason } },
                  }),
                );
                return "The grant is revoked.";
              }}
            />
          ),
        }}
      />
    </>
  );
}

function Waivers({ offset, bar }: Props): JSX.Element {
  const rows = useLoad(() => ask(api.GET("/schemareg/v1/waivers", { params: { query: pageAt(offset) } })), [offset]);
  return (
    <Paged
      label="Waivers"
      from={rows}
      offset={offset}
      empty="There are no waivers. An admin grants one under Propose, beside a refused schema."
      columns={{
        Subject: (row) => <SubjectLink subject={row.subject} />,
        Schema: (row) => <code>{row.fingerprint?.slice(0, 12)}</code>,
        Granted: (row) => <Origin at={row.granted_at} by={row.granted_by} reason={row.reason} />,
        Used: (row) => (row.used_by_version === null ? "Not yet" : `By version ${row.used_by_version}`),
        Action: ({ subject, fingerprint }) => (
          <Action
            label="Withdraw"
            tone="danger"
            bar={bar}
            explain={() => <p>The schema will be judged as any other. A version that has used the waiver stays.</p>}
            run={async ({ reason }) => {
              const path = { ...named(subject ?? ""), fingerprint: fingerprint ?? "" };
              await ask(
                api.DELETE("/schemareg/v1/subjects/{subject}/waivers/{fingerprint}", {
                  params: { path, query: { reason } },
                }),
              );
              return "The waiver is withdrawn.";
            }}
          />
        ),
      }}
    />
  );
}

const TABS = { Policies, Owners, Waivers };

export function Rules({ query }: { query: Query }): JSX.Element {
  const [name, Tab] = Object.entries(TABS).find(([key]) => key.toLowerCase() === query.tab) ?? ["Policies", Policies];
  const config = useLoad(() => ask(api.GET("/config")), []);
  return (
    <>
      <div class="bar spread">
        <Title text="Rules" />
        <span class="bar">
          {config.value && `The default level is ${config.value.compatibilityLevel}.`}
          <SetLevel subject=":.:" current={config.value?.compatibilityLevel} />
        </span>
      </div>
      <Tabs
        label="Kinds of rule"
        current={name}
        links={Object.keys(TABS).map((key) => [key, key, href("rules", { tab: key.toLowerCase() })])}
      />
      <Tab offset={query.offset} bar={useAdminBar()} />
    </>
  );
}
