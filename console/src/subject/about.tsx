// Who and what a subject answers to.
import type { ComponentChildren, JSX } from "preact";
import { api, ask, named } from "../api";
import { Loaded, useLoad } from "../load";
import { When } from "../parts";
import { href } from "../route";
import type { Description, Version } from "./subject";

const MOST_SHOWN = 20;

function Facts<T>(props: {
  title: string;
  rows: T[];
  none: string;
  children: (row: T) => ComponentChildren;
}): JSX.Element {
  return (
    <>
      <h2>{props.title}</h2>
      {props.rows.length === 0 && <p class="muted">{props.none}</p>}
      {props.rows.slice(0, MOST_SHOWN).map((row) => (
        <p>{props.children(row)}</p>
      ))}
      {props.rows.length > MOST_SHOWN && <p class="muted">And {props.rows.length - MOST_SHOWN} more.</p>}
    </>
  );
}

function originOf({ subject, level_scope: scope }: Description): string {
  if (scope === null) return "the built-in default";
  if (scope === subject) return "set on this subject";
  return scope === ":.:" ? "the registry's default" : `inherited from ${scope}`;
}

export function About({ about, version }: { about: Description; version: Version }): JSX.Element {
  const { subject } = about;
  const params = { query: { subject } };
  const facts = useLoad(
    () =>
      Promise.all([
        ask(api.GET("/schemareg/v1/owners", { params })),
        ask(api.GET("/schemareg/v1/subjects/{subject}/consumers", { params: { path: named(subject) } })),
        ask(api.GET("/schemareg/v1/policies", { params })),
        ask(api.GET("/schemareg/v1/tables")),
      ]),
    [subject],
  );
  return (
    <aside aria-label="About the subject">
      <h2>Level</h2>
      <p>
        {about.compatibility} <span class="muted">{originOf(about)}</span>
      </p>
      {about.level_expires_at && (
        <p>
          Until <When at={about.level_expires_at} />
        </p>
      )}
      {about.mode !== "READWRITE" && <p>The mode is {about.mode}.</p>}
      <Loaded from={facts}>
        {([owners, consumers, policies, tables]) => (
          <>
            <Facts title="Owners" rows={owners} none="None: any writer may write.">
              {(row) => (
                <>
                  {row.role} <span class="muted">{row.contact}</span>
                </>
              )}
            </Facts>
            <Facts title="Consumers" rows={consumers} none="None has declared itself.">
              {(row) => (
                <>
                  {row.consumer}{" "}
                  <span class="muted">
                    reads {row.fields && `${row.fields.join(", ")} of `}v{row.version}
                  </span>
                </>
              )}
            </Facts>
            <Facts title="Policies" rows={policies} none="None applies.">
              {(row) => (
                <>
                  <code>{row.rule}</code> <span class="muted">for {row.pattern}</span>
                </>
              )}
            </Facts>
            <Facts
              title="Bound tables"
              rows={tables.filter((row) => row.subject === subject || row.key_subject === subject)}
              none="None."
            >
              {(row) => (
                <>
                  <code>{row.relation}</code> <span class="muted">as {row.style}</span>
                </>
              )}
            </Facts>
          </>
        )}
      </Loaded>
      <h2>Guid</h2>
      <p>
        <code>{version.guid}</code>
      </p>
      <p class="below">
        <a href={href("audit", { subject })}>Its audit log</a>
      </p>
    </aside>
  );
}
