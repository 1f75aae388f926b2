// What a review or a comparison has to say.
import type { JSX } from "preact";
import type { Row } from "./api";
import { Badge, Table } from "./parts";

export type Finding = Pick<Row<"review">, "severity" | "rule" | "path" | "message" | "hint"> &
  Partial<Pick<Row<"review_files">, "line" | "example">>;

function Example({ example }: { example: Row<"counterexamples"> }): JSX.Element {
  return (
    <div class="example">
      <strong>{example.direction === "backward" ? "An existing" : "A new"} message that shows it</strong>
      {example.value !== null && <code>{JSON.stringify(example.value)}</code>}
      <span>{example.detail}</span>
      <span class="muted">
        Bytes: <code>{example.payload || "none"}</code>
      </span>
    </div>
  );
}

export function Findings(props: { findings: Finding[]; onPick?: (line: number) => void }): JSX.Element {
  return (
    <ul class="findings">
      {props.findings.map(({ severity, rule, path, line, message, hint, example }) => (
        <li class={severity ?? ""}>
          <div class="bar tight">
            <Badge tone={severity}>{severity}</Badge>
            <code>{rule}</code>
            {path && <code class="muted">{path}</code>}
            {line && severity !== "info" && (
              <button class="link" onClick={() => props.onPick?.(line)}>
                line {line}
              </button>
            )}
          </div>
          <p>{message}</p>
          {hint && <p class="muted">{hint}</p>}
          {Boolean(example) && <Example example={example as Row<"counterexamples">} />}
        </li>
      ))}
    </ul>
  );
}

const MOST_CHANGES = 500;
const TONES: Record<string, string> = { added: "good", removed: "error" };

export function Changes({ rows }: { rows: Row<"diff">[] }): JSX.Element {
  const whole = (row: Row<"diff">, text: string | null) => row.change !== "text" && text && <code>{text}</code>;
  return (
    <>
      <Table
        label="Changes"
        rows={rows.slice(0, MOST_CHANGES)}
        empty="The two are the same."
        columns={{
          Field: (row) => (row.path ? <code>{row.path}</code> : <span class="muted">The whole schema</span>),
          Change: (row) => <Badge tone={TONES[row.change ?? ""]}>{row.change}</Badge>,
          Before: (row) => whole(row, row.before),
          After: (row) => whole(row, row.after),
        }}
      />
      {rows.length > MOST_CHANGES && <p class="muted">These are the first of {rows.length} changes.</p>}
    </>
  );
}
