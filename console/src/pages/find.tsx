// The list of subjects, and searching it.
import type { JSX } from "preact";
import { api, ask, FORMATS, LEVELS } from "../api";
import { Loaded, useLoad } from "../load";
import {
  Badge,
  Choice,
  Entry,
  LevelBadge,
  OffsetPager,
  PAGE_ROWS,
  pageAt,
  Pager,
  SubjectLink,
  Table,
  Title,
  When,
} from "../parts";
import { amend, changed, go, href, type Query } from "../route";

const filtersOf = ({ context, schema_type, level, owner }: Query) => ({ context, schema_type, level, owner });

function Hits({ query, text }: { query: Query; text: string }): JSX.Element {
  const hits = useLoad(
    () =>
      ask(
        api.GET("/schemareg/v1/search", { params: { query: { ...filtersOf(query), query: text, limit: PAGE_ROWS } } }),
      ),
    [query],
    120,
  );
  return (
    <Loaded from={hits}>
      {(rows) => (
        <>
          <Table
            label="Search results"
            rows={rows}
            empty="No subject matches. Try the start of a word, or fewer words."
            columns={{
              Subject: (row) => <SubjectLink subject={row.subject} version={row.version} />,
              Format: (row) => FORMATS[row.schema_type ?? ""],
              Version: (row) => row.version,
              Id: (row) => row.id,
              "Found by": (row) => (
                <>
                  <Badge>{row.matched}</Badge> {row.detail}
                </>
              ),
            }}
          />
          {rows.length === PAGE_ROWS && <p class="muted">These are the best {PAGE_ROWS}. Type more to narrow them.</p>}
        </>
      )}
    </Loaded>
  );
}

function Listing({ query }: { query: Query }): JSX.Element {
  const filters = filtersOf(query);
  const page = useLoad(
    () =>
      ask(
        api.GET("/schemareg/v1/subjects", {
          params: { query: { ...filters, after: query.after, limit: PAGE_ROWS + 1 } },
        }),
      ),
    [query],
  );
  const empty = Object.values(filters).some(Boolean) ? (
    <>
      No subject passes these filters. <a href={href("")}>Clear them</a>.
    </>
  ) : (
    <>
      There are no subjects yet. <a href={href("propose")}>Propose the first</a>, or point a producer at this registry.
    </>
  );
  return (
    <Loaded from={page}>
      {(rows) => (
        <>
          <Table
            label="Subjects"
            rows={rows.slice(0, PAGE_ROWS)}
            empty={empty}
            columns={{
              Subject: (row) => <SubjectLink subject={row.subject} />,
              Format: (row) => FORMATS[row.schema_type ?? ""],
              Latest: (row) => `v${row.latest_version}`,
              Level: (row) => <LevelBadge level={row.compatibility} />,
              Owner: (row) => row.owners?.join(", "),
              Updated: (row) => <When at={row.updated_at} />,
            }}
          />
          <Pager
            parameter="after"
            at={query.after}
            next={rows.length > PAGE_ROWS ? (rows[PAGE_ROWS - 1]?.subject ?? null) : null}
          />
        </>
      )}
    </Loaded>
  );
}

function Deleted({ query }: { query: Query }): JSX.Element {
  const page = useLoad(
    () => ask(api.GET("/subjects", { params: { query: { deletedOnly: true, ...pageAt(query.offset) } } })),
    [query.offset],
  );
  return (
    <>
      <Title text="Deleted subjects" />
      <Loaded from={page}>
        {(rows) => (
          <>
            <Table
              label="Deleted subjects"
              rows={rows.slice(0, PAGE_ROWS)}
              empty="No subject is deleted. One that is can be restored from here."
              columns={{ Subject: (subject) => <SubjectLink subject={subject} /> }}
            />
            <OffsetPager at={query.offset} rows={rows} />
          </>
        )}
      </Loaded>
    </>
  );
}

export function Find({ query }: { query: Query }): JSX.Element {
  const contexts = useLoad(() => ask(api.GET("/contexts")), []);
  const owners = useLoad(() => ask(api.GET("/schemareg/v1/owners")), []);
  const filter = (name: string) => ({
    value: query[name],
    any: "Any",
    onChange: (value: string) => go(changed({ [name]: value, after: null })),
  });
  if (query.deleted) return <Deleted query={query} />;

  return (
    <>
      <div class="bar spread">
        <Title text="Subjects" />
        <span class="bar">
          <a href={href("", { deleted: "yes" })}>Deleted subjects</a>
          <a class="button primary" href={href("propose")}>
            New subject
          </a>
        </span>
      </div>
      <div class="filters" role="search">
        <Entry
          label="Search"
          type="search"
          hint="Name, field, tag, doc, id or guid"
          isWide
          value={query.q}
          onInput={(q) => amend({ q, after: null })}
        />
        <Choice
          label="Context"
          options={Object.fromEntries((contexts.value ?? []).map((name) => [name, name === "." ? "Default" : name]))}
          {...filter("context")}
        />
        <Choice label="Format" options={FORMATS} {...filter("schema_type")} />
        <Choice label="Level" options={LEVELS} {...filter("level")} />
        <Choice label="Owner" options={[...new Set(owners.value?.map((row) => row.role ?? ""))]} {...filter("owner")} />
      </div>
      {query.q?.trim() ? <Hits query={query} text={query.q} /> : <Listing query={query} />}
    </>
  );
}
