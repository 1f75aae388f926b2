// What a version refers to and what refers to its subject, as a picture made of links.
import type { JSX } from "preact";
import { api, ask, named, qualify, splitSubject } from "../api";
import { Loaded, useLoad } from "../load";
import { SubjectName } from "../parts";
import { subjectHref } from "../route";
import type { TabProps } from "./subject";

const MOST_DRAWN = 30;

interface Neighbour {
  subject: string;
  version: number | null;
  note: string;
}

/** Curves from each row of a column to the middle of the next. */
function Edges({ count, rows, toMiddle }: { count: number; rows: number; toMiddle: boolean }): JSX.Element {
  const curves = Array.from({ length: count }, (_, n) => {
    const [outer, middle] = [(rows - count) / 2 + n + 0.5, rows / 2];
    const [from, to] = toMiddle ? [outer, middle] : [middle, outer];
    return <path d={`M0 ${from} C0.5 ${from} 0.5 ${to} 1 ${to}`} />;
  });
  return (
    <svg viewBox={`0 0 1 ${rows}`} preserveAspectRatio="none" aria-hidden="true">
      {curves}
    </svg>
  );
}

const Column = ({ label, nodes, none }: { label: string; nodes: Neighbour[]; none: string }): JSX.Element => (
  <ul aria-label={label}>
    {nodes.length === 0 && <li class="muted">{none}</li>}
    {nodes.map(({ subject, version, note }) => (
      <li>
        <a class="node" href={subjectHref(subject, { version, tab: "references" })} title={subject}>
          <span>
            <SubjectName subject={subject} />
          </span>
          <span class="muted">{note}</span>
        </a>
      </li>
    ))}
  </ul>
);

export function References({ version: { subject, version, references = [] } }: TabProps): JSX.Element {
  const referrers = useLoad(
    () => ask(api.GET("/schemareg/v1/subjects/{subject}/referrers", { params: { path: named(subject) } })),
    [subject],
  );
  const targets = references.map((reference) => ({
    subject: qualify(splitSubject(subject).context, reference.subject),
    version: reference.version,
    note: `v${reference.version}, as ${reference.name}`,
  }));
  return (
    <Loaded from={referrers}>
      {(rows) => {
        // Each subject's rows come newest first.
        const users = rows
          .filter((row) => row.referrer_state === "live")
          .filter((row, n, live) => row.referrer_subject !== live[n - 1]?.referrer_subject)
          .map((row) => ({
            subject: row.referrer_subject ?? "",
            version: row.referrer_version,
            note: `v${row.referrer_version} uses v${row.version}`,
          }));
        const [left, right] = [users.slice(0, MOST_DRAWN), targets.slice(0, MOST_DRAWN)];
        const height = Math.max(left.length, right.length, 1);
        return (
          <>
            <div class="graph" style={{ "--rows": height }} tabIndex={0} role="region" aria-label="References">
              <h2>Used by</h2>
              <h2 class="last">Uses</h2>
              <Column label="Used by" nodes={left} none="No subject" />
              <Edges count={left.length} rows={height} toMiddle />
              <Column label="This version" nodes={[{ subject, version, note: `v${version}` }]} none="" />
              <Edges count={right.length} rows={height} toMiddle={false} />
              <Column label="Uses" nodes={right} none="No subject" />
            </div>
            {Math.max(users.length, targets.length) > MOST_DRAWN && (
              <p class="muted">The first {MOST_DRAWN} on each side are drawn.</p>
            )}
          </>
        );
      }}
    </Loaded>
  );
}
