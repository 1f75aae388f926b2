// Editing a schema under review. It is judged, and then registered, as a set of one file.
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { Action } from "../action";
import { api, ask, FORMATS, inContext, named, Refusal, splitSubject, type Row } from "../api";
import { Code } from "../editor/code";
import type { Mark } from "../editor/codemirror";
import { Changes, Findings } from "../findings";
import { parseExactly, readable } from "../json";
import { Loaded, useDraft, useLoad } from "../load";
import { Choice, counted, Entry, SubjectLink, Title } from "../parts";
import { amend, go, subjectHref, type Query } from "../route";
import { useAdminBar, useWriterBar } from "../session";

const ENDINGS: Record<string, string> = { AVRO: ".avsc", PROTOBUF: ".proto", JSON: ".schema.json" };
const STARTERS: Record<string, string> = {
  AVRO: '{\n  "type": "record",\n  "name": "Event",\n  "fields": [\n    {"name": "id", "type": "string"}\n  ]\n}\n',
  PROTOBUF: 'syntax = "proto3";\n\nmessage Event {\n  string id = 1;\n}\n',
  JSON: '{\n  "type": "object",\n  "properties": {\n    "id": {"type": "string"}\n  },\n  "additionalProperties": false\n}\n',
};
const SEVERITIES = ["error", "warning", "info"];

interface Judged {
  is_compatible: boolean;
  files: (Row<"register_files"> & { changes?: Row<"diff">[] })[];
  findings: Row<"review_files">[];
}

interface Start {
  subject: string;
  mayWrite: boolean;
  latest?: Row<"get_files">;
}

/** The latest version with the path that it has as a file, from which its imports are found. */
async function startOf(subject: string): Promise<Start> {
  if (subject === "") return { subject, mayWrite: true };
  const { context, name } = splitSubject(subject);
  const pattern = name.replace(/[\\%_]/g, "\\$&");
  const [me, files] = await Promise.all([
    ask(api.GET("/schemareg/v1/me", { params: { query: { subject } } })),
    ask(api.GET("/schemareg/v1/files", { ...inContext(context), params: { query: { pattern } } })),
  ]);
  return { subject, mayWrite: me.may_write ?? false, latest: files.find((file) => file.subject === subject) };
}

const textOf = (file?: Row<"get_files">) => file?.source && readable(file.source, file.schema_type);

function requestFor({ subject, latest }: Start, format: string, text: string) {
  const { context, name } = splitSubject(subject);
  const fresh = `${name.replace(/[^\w./-]|^[./]+|\.\.+/g, "_").replace(/\.(avsc|proto|(schema\.)?json)$/, "")}${ENDINGS[format]}`;
  const path = latest?.schema_type === format && latest.path ? latest.path : fresh;
  return { ...inContext(context), body: { files: [{ path, text, root: "", subjects: [named(subject).subject] }] } };
}

async function reviewOf(start: Start, format: string, text: string) {
  if (start.subject === "") return null;
  const request = requestFor(start, format, text);
  const body = { ...request.body, diff: true };
  const review = parseExactly(
    await ask(api.POST("/schemareg/v1/files/review", { ...request, body, parseAs: "text" })),
  ) as Judged;
  const [file] = review.files;
  if (file === undefined || file.action === "skipped")
    throw new Refusal(422, `This does not look like ${FORMATS[format]}.`);
  // The starting text may be laid out afresh, or have had no path before.
  if (file.action === "source_updated" && text === textOf(start.latest)) file.action = "unchanged";
  const findings = review.findings.toSorted(
    (a, b) => SEVERITIES.indexOf(a.severity ?? "") - SEVERITIES.indexOf(b.severity ?? ""),
  );
  return {
    passes: review.is_compatible,
    file,
    findings,
    warnings: findings.filter((f) => f.severity === "warning").length,
  };
}

type Review = NonNullable<Awaited<ReturnType<typeof reviewOf>>>;

function verdictOf({ passes, file, warnings }: Review): [string, string] {
  if (!passes) return ["error", "The registry would refuse this."];
  if (file.action === "unchanged")
    return ["", `This is version ${file.version} as it stands. Change it to see a review.`];
  if (file.action === "source_updated")
    return ["", `This is the schema of version ${file.version}. Only its source would be replaced.`];
  return [
    warnings > 0 ? "warning" : "good",
    `This would become version ${file.version}${warnings > 0 ? `, with ${counted(warnings, "warning")}` : ""}.`,
  ];
}

const marksOf = (review?: Review | null): Mark[] =>
  (review?.findings ?? []).flatMap(({ severity, line, column, message }) =>
    severity === "error" || severity === "warning"
      ? [{ severity, line: line ?? 1, column: column ?? 1, message: message ?? "" }]
      : [],
  );

function formatOfFile(name: string): string | undefined {
  const ending = /\.(\w+)$/.exec(name.toLowerCase())?.[1] ?? "";
  return { avsc: "AVRO", proto: "PROTOBUF", json: "JSON", jsonschema: "JSON" }[ending];
}

function Waive({ subject, format, text }: { subject: string; format: string; text: string }): JSX.Element {
  async function waive(reason?: string): Promise<string> {
    const path = named(subject);
    const { references } = await ask(
      api.GET("/subjects/{subject}/versions/{version}", { params: { path: { ...path, version: "latest" } } }),
    );
    const body = {
      schema: text,
      schemaType: format,
      references: references?.map((each) => ({ ...each, version: -1 })),
      reason,
    };
    await ask(api.POST("/schemareg/v1/subjects/{subject}/waivers", { params: { path }, body }));
    return "The waiver is granted.";
  }
  return (
    <Action
      label="Waive"
      bar={useAdminBar()}
      needsReason
      explain={() => (
        <p>This very schema may then be registered once in {subject}, whatever level or policy it breaks.</p>
      )}
      run={({ reason }) => waive(reason)}
    />
  );
}

function Workbench({ start, chosen }: { start: Start; chosen?: string }): JSX.Element {
  const { subject, latest } = start;
  const format = chosen ?? latest?.schema_type ?? "AVRO";
  const [draft, keepDraft] = useDraft(latest ? `schema ${subject}` : "new schema");
  const text = draft ?? textOf(latest) ?? STARTERS[format] ?? "";
  const [cursor, setCursor] = useState<{ line: number }>();
  const review = useLoad(() => reviewOf(start, format, text), [subject, format, text], 250);
  const marks = useMemo(() => marksOf(review.value), [review.value]);
  const writerBar = useWriterBar(start.mayWrite);

  async function take(file?: File): Promise<void> {
    if (file === undefined) return;
    keepDraft(await file.text());
    if (!latest) amend({ format: formatOfFile(file.name) ?? format });
  }

  async function register(reason?: string): Promise<string> {
    const request = requestFor(start, format, text);
    const { files } = await ask(
      api.POST("/schemareg/v1/files/register", { ...request, body: { ...request.body, reason } }),
    );
    keepDraft(null);
    go(subjectHref(files[0]?.subject ?? subject));
    return `It is version ${files[0]?.version} of ${subject}, with id ${files[0]?.id}.`;
  }

  const reviewBar = !review.value
    ? "It needs a subject and a review."
    : !review.value.passes
      ? "The review has errors."
      : review.value.file.action === "unchanged"
        ? "Nothing has changed."
        : null;

  return (
    <div class="halves">
      <section
        aria-label="Schema"
        onDragOver={(event) => event.preventDefault()}
        onDrop={(event) => {
          event.preventDefault();
          void take(event.dataTransfer?.files[0]);
        }}
      >
        <Code label="Schema text" text={text} format={format} onChange={keepDraft} marks={marks} cursor={cursor} />
        <div class="bar spread below">
          <label class="inline">
            Or drop a file <input type="file" onChange={(event) => void take(event.currentTarget.files?.[0])} />
          </label>
          {draft !== null && (
            <button onClick={() => confirm("Discard your changes?") && keepDraft(null)}>Discard changes</button>
          )}
        </div>
      </section>
      <section aria-label="Review">
        <div class="bar spread">
          <h2>Review</h2>
          <span class="bar">
            {latest && review.value?.passes === false && <Waive subject={subject} format={format} text={text} />}
            <Action
              label="Register"
              tone="primary"
              bar={writerBar ?? reviewBar}
              explain={() => (
                <p>
                  {review.value && verdictOf(review.value)[1]} Producers of <strong>{subject}</strong> can use it at
                  once.
                </p>
              )}
              run={({ reason }) => register(reason)}
            />
          </span>
        </div>
        <Loaded from={review}>
          {(result) =>
            result === null ? (
              <p class="empty">Name a subject, new or existing, to see the review as you type.</p>
            ) : (
              <>
                <p class={`notice ${verdictOf(result)[0]}`} role="status">
                  {verdictOf(result)[1]}
                </p>
                <Findings findings={result.findings} onPick={(line) => setCursor({ line })} />
                {result.file.changes?.length ? <Changes rows={result.file.changes} /> : null}
              </>
            )
          }
        </Loaded>
      </section>
    </div>
  );
}

export function Propose({ query }: { query: Query }): JSX.Element {
  const subject = query.subject?.trim() ?? "";
  const start = useLoad(() => startOf(subject), [subject], 200);
  const latest = start.value?.latest;
  return (
    <>
      <Title text="Propose a schema" />
      <div class="filters">
        <Entry
          label="Subject"
          hint="orders.placed-value"
          isWide
          value={query.subject}
          onInput={(name) => amend({ subject: name })}
        />
        <Choice
          label="Format"
          options={FORMATS}
          value={query.format ?? latest?.schema_type ?? "AVRO"}
          onChange={(format) => amend({ format })}
        />
      </div>
      {latest && (
        <p class="muted">
          It starts from version {latest.version} of <SubjectLink subject={latest.subject} />. What it imports is taken
          at the latest version.
        </p>
      )}
      <Loaded from={start}>{(loaded) => <Workbench start={loaded} chosen={query.format} />}</Loaded>
    </>
  );
}
