// Reading a message's bytes, and validating or encoding a value.
import type { JSX } from "preact";
import { api, ask, FORMATS, inContext, named, type Row } from "../api";
import { valueIn, withValue } from "../json";
import { Loaded, useDraft, useLoad } from "../load";
import { Block, Choice, Entry, SubjectLink, Table, Tabs, Title } from "../parts";
import { amend, href, type Query } from "../route";

/** In base64 the wire format starts with "AA" or "A" and a capital, and in hex with a zero. */
function spelled(pasted: string): { message: string; encoding: "hex" | "base64" } {
  const message = pasted.replace(/\s+/g, "").replace(/^(\\x|0x)/, "");
  return { message, encoding: /^(?!A)[0-9a-fA-F]*$|^0/.test(message) ? "hex" : "base64" };
}

async function read(pasted: string, context: string) {
  if (pasted.trim() === "") return null;
  const answer = await ask(
    api.POST("/schemareg/v1/deserialize", { ...inContext(context), body: spelled(pasted), parseAs: "text" }),
  );
  const found = JSON.parse(answer) as { id: number; context: string; schema_type: string };
  const holders = await ask(
    api.GET("/schemas/ids/{id}/versions", {
      ...inContext(found.context),
      params: { path: { id: found.id }, query: { limit: 10 } },
    }),
  ).catch(() => []);
  return { ...found, holders, value: valueIn(answer) };
}

function Read({ context }: { context: string }): JSX.Element {
  const [pasted, keep] = useDraft("message");
  const contexts = useLoad(() => ask(api.GET("/contexts")), []);
  const result = useLoad(() => read(pasted ?? "", context), [pasted, context], 200);
  return (
    <div class="halves">
      <div class="stack">
        <label>
          Message, in hex or base64
          <textarea
            rows={10}
            spellcheck={false}
            value={pasted ?? ""}
            onInput={(event) => keep(event.currentTarget.value)}
          />
        </label>
        <Choice
          label="Context"
          options={contexts.value ?? ["."]}
          value={context}
          onChange={(name) => amend({ context: name })}
        />
      </div>
      <Loaded from={result}>
        {(found) =>
          found === null ? (
            <p class="empty">Paste a Kafka record's key or value, with the five bytes that name its schema.</p>
          ) : (
            <>
              <p>
                {FORMATS[found.schema_type]} schema <strong>{found.id}</strong>
                {found.holders.map(({ subject, version }) => (
                  <>
                    , version {version} of <SubjectLink subject={subject ?? null} version={version} />
                  </>
                ))}
              </p>
              <Block label="Value" text={found.value} />
            </>
          )
        }
      </Loaded>
    </div>
  );
}

async function write(subject: string, version: number, text: string) {
  if (subject === "" || text.trim() === "") return null;
  const request = {
    params: { path: named(subject) },
    body: { value: null },
    bodySerializer: () => withValue({ version }, text),
  };
  const { violations } = await ask(api.POST("/schemareg/v1/subjects/{subject}/validate", request));
  if (violations.length > 0) return { violations };
  return { violations, hex: (await ask(api.POST("/schemareg/v1/subjects/{subject}/serialize", request))).message };
}

const base64Of = (hex: string) => btoa(hex.replace(/../g, (byte) => String.fromCharCode(parseInt(byte, 16))));

function Write({ query }: { query: Query }): JSX.Element {
  const [text, keep] = useDraft("value");
  const result = useLoad(() => write(query.subject ?? "", Number(query.version ?? -1), text ?? ""), [query, text], 200);
  return (
    <div class="halves">
      <div class="stack">
        <div class="filters">
          <Entry label="Subject" isWide value={query.subject} onInput={(subject) => amend({ subject })} />
          <Entry
            label="Version"
            type="number"
            hint="Latest"
            value={query.version}
            onInput={(version) => amend({ version })}
          />
        </div>
        <label>
          Value, in JSON
          <textarea
            rows={14}
            spellcheck={false}
            value={text ?? ""}
            onInput={(event) => keep(event.currentTarget.value)}
          />
        </label>
      </div>
      <Loaded from={result}>
        {(done) =>
          done === null ? (
            <p class="empty">Name a subject and type a value. Each subject's page has a sample to start from.</p>
          ) : done.hex === undefined ? (
            <>
              <p class="notice error">The value does not fit.</p>
              <Table<Row<"violation">>
                label="Violations"
                rows={done.violations}
                empty=""
                columns={{ Path: (row) => <code>{row.path}</code>, Problem: (row) => row.message }}
              />
            </>
          ) : (
            <>
              <p class="notice good">The value is valid.</p>
              <h2>Hex</h2>
              <Block label="Hex" text={done.hex} />
              <h2>Base64</h2>
              <Block label="Base64" text={base64Of(done.hex)} />
            </>
          )
        }
      </Loaded>
    </div>
  );
}

export function Message({ query }: { query: Query }): JSX.Element {
  return (
    <>
      <Title text="Messages" />
      <Tabs
        label="Direction"
        current={query.mode ?? "read"}
        links={[
          ["read", "Read bytes", href("message")],
          ["write", "Validate and encode", href("message", { mode: "write" })],
        ]}
      />
      {query.mode === "write" ? <Write query={query} /> : <Read context={query.context ?? "."} />}
    </>
  );
}
