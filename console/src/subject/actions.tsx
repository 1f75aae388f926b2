// What can be done to a subject or a version.
import type { JSX } from "preact";
import { Action, isoTime } from "../action";
import { api, ask, LEVELS, named, type Level, type Row } from "../api";
import { Loaded, useLoad } from "../load";
import { counted } from "../parts";
import { useAdminBar, useWriterBar } from "../session";

interface OnSubject {
  subject: string;
  mayWrite: boolean;
}
interface OnVersion extends OnSubject {
  version: number;
}

export const versionPath = (subject: string, version: number): { subject: string; version: string } => ({
  ...named(subject),
  version: String(version),
});

export function SetLevel({ subject, current }: { subject: string; current?: string }): JSX.Element {
  return (
    <Action
      label="Set level"
      bar={useAdminBar()}
      needsReason
      inputs={[
        { name: "level", label: "Level", options: LEVELS, initial: current },
        { name: "until", label: "Until, if it is temporary", type: "datetime-local" },
      ]}
      explain={({ level, until }) => (
        <p>
          New versions {subject.endsWith(":") ? "of subjects with no level of their own" : `of ${subject}`} will{" "}
          {level === "NONE" ? "not be checked at all" : `be checked as ${level}`}
          {until ? ". Then the present level returns." : ", until someone changes it."}
        </p>
      )}
      run={async ({ level, until, reason }) => {
        const body = { compatibility: level as Level, expires_at: isoTime(until), reason };
        await ask(api.PUT("/schemareg/v1/config/{subject}", { params: { path: named(subject) }, body }));
        return `The level is now ${level}.`;
      }}
    />
  );
}

export function Acknowledge({ subject, version, mayWrite }: OnVersion): JSX.Element {
  return (
    <Action
      label="Acknowledge"
      bar={useWriterBar(mayWrite)}
      explain={() => (
        <p>
          All the warnings of version {version} of {subject} will leave Attention. The version stays as it is.
        </p>
      )}
      run={async ({ reason }) => {
        const params = { path: versionPath(subject, version) };
        await ask(
          api.POST("/schemareg/v1/subjects/{subject}/versions/{version}/acknowledge", { params, body: { reason } }),
        );
        return "The warnings are acknowledged.";
      }}
    />
  );
}

const promote = (subject: string, version: number, body: { target: string; dry_run?: boolean; reason?: string }) =>
  ask(
    api.POST("/schemareg/v1/subjects/{subject}/versions/{version}/promote", {
      params: { path: versionPath(subject, version) },
      body,
    }),
  );

function Rehearsal({ subject, version, target }: { subject: string; version: number; target: string }): JSX.Element {
  const plan = useLoad(() => promote(subject, version, { target, dry_run: true }), [target], 400);
  return (
    <Loaded from={plan}>
      {(rows) => (
        <ul>
          {rows.map((row) => (
            <li>
              {row.from_subject} v{row.from_version} {row.action === "created" ? "will become" : "is already"}{" "}
              {row.to_subject} v{row.to_version}
            </li>
          ))}
        </ul>
      )}
    </Loaded>
  );
}

export function Promote({
  subject,
  version,
  bar,
}: {
  subject: string;
  version: number;
  bar: string | null;
}): JSX.Element {
  return (
    <Action
      label="Promote"
      bar={bar}
      inputs={[{ name: "target", label: "Target: a subject, or a context such as :.prod:", isRequired: true }]}
      explain={({ target }) =>
        target ? (
          <Rehearsal subject={subject} version={version} target={target} />
        ) : (
          <p>Version {version} and its references will be copied, if the target's rules accept them all.</p>
        )
      }
      run={async ({ target = "", reason }) => {
        const last = (await promote(subject, version, { target, reason })).at(-1);
        return `It is version ${last?.to_version} of ${last?.to_subject}.`;
      }}
    />
  );
}

export function Deprecate({ subject, mayWrite, isDeprecated }: OnSubject & { isDeprecated: boolean }): JSX.Element {
  const path = named(subject);
  const bar = useWriterBar(mayWrite);
  return isDeprecated ? (
    <Action
      label="Withdraw deprecation"
      bar={bar}
      explain={() => <p>Reviews and REST answers will no longer say that {subject} is on its way out.</p>}
      run={async ({ reason }) => {
        await ask(api.DELETE("/schemareg/v1/subjects/{subject}/deprecation", { params: { path, query: { reason } } }));
        return "The deprecation is withdrawn.";
      }}
    />
  ) : (
    <Action
      label="Deprecate"
      bar={bar}
      inputs={[
        { name: "sunset", label: "Sunset", type: "datetime-local" },
        { name: "successor", label: "Successor" },
      ]}
      explain={() => (
        <p>
          New versions and references will get a warning, and its consumers will show in Attention. Nothing stops
          working.
        </p>
      )}
      run={async ({ sunset, successor, reason }) => {
        const body = { sunset: isoTime(sunset), successor, reason };
        await ask(api.PUT("/schemareg/v1/subjects/{subject}/deprecation", { params: { path }, body }));
        return `${subject} is deprecated.`;
      }}
    />
  );
}

function Stranded({ subject, version }: { subject: string; version?: number }): JSX.Element {
  const consumers = useLoad(
    () => ask(api.GET("/schemareg/v1/subjects/{subject}/consumers", { params: { path: named(subject) } })),
    [],
  );
  const names =
    consumers.value?.filter((row) => version === undefined || row.version === version).map((row) => row.consumer) ?? [];
  return <>{names.length > 0 && <p class="notice warning">It is read by {names.join(", ")}.</p>}</>;
}

/** Of one version or, without one, of all. */
export function Delete({ subject, mayWrite, version }: OnSubject & { version?: number }): JSX.Element {
  const what = version === undefined ? `Every version of ${subject}` : `Version ${version}`;
  return (
    <Action
      label={version === undefined ? "Delete subject" : "Delete"}
      tone="danger"
      bar={useWriterBar(mayWrite)}
      explain={() => (
        <>
          <p>{what} will be soft-deleted. Existing messages stay readable by id, and the delete can be undone here.</p>
          <Stranded subject={subject} version={version} />
        </>
      )}
      run={async ({ reason }) => {
        const query = { reason };
        if (version === undefined)
          await ask(api.DELETE("/subjects/{subject}", { params: { path: named(subject), query } }));
        else
          await ask(
            api.DELETE("/subjects/{subject}/versions/{version}", {
              params: { path: versionPath(subject, version), query },
            }),
          );
        return `${what} is deleted.`;
      }}
    />
  );
}

export function Restore({ subject, mayWrite, version }: OnSubject & { version?: number }): JSX.Element {
  const what = version === undefined ? "The versions that the subject's delete took" : `Version ${version}`;
  return (
    <Action
      label={version === undefined ? "Restore subject" : "Restore"}
      bar={useWriterBar(mayWrite)}
      explain={() => (
        <p>{what} will come back with the same numbers, ids and times, unless a newer version conflicts.</p>
      )}
      run={async ({ reason }) => {
        const body = { reason };
        const rows: Row<"restore_subject">[] = await (version === undefined
          ? ask(api.POST("/schemareg/v1/subjects/{subject}/restore", { params: { path: named(subject) }, body }))
          : ask(
              api.POST("/schemareg/v1/subjects/{subject}/versions/{version}/restore", {
                params: { path: versionPath(subject, version) },
                body,
              }),
            ));
        return `Restored ${counted(rows.length, "version")}. ${rows[0]?.config}`;
      }}
    />
  );
}
