// One subject: its heading, its actions, and a tab for each way to read it.
import type { JSX } from "preact";
import { useContext } from "preact/hooks";
import { api, ask, FORMATS, named } from "../api";
import { Code } from "../editor/code";
import { Findings } from "../findings";
import { readable, valueIn } from "../json";
import { Loaded, useDraft, useLoad } from "../load";
import { Badge, Block, LevelBadge, SubjectLink, SubjectName, Tabs, Title, When } from "../parts";
import { changed, href, subjectHref, type Query } from "../route";
import { CallerContext } from "../session";
import { About } from "./about";
import { Delete, Deprecate, Promote, Restore, SetLevel, versionPath } from "./actions";
import { Fields } from "./fields";
import { Compare, History } from "./history";
import { References } from "./references";

const describe = (subject: string) =>
  ask(api.GET("/schemareg/v1/subjects/{subject}", { params: { path: named(subject) } }));
const versionOf = (subject: string, version: number) =>
  ask(api.GET("/subjects/{subject}/versions/{version}", { params: { path: versionPath(subject, version) } }));

export type Description = Awaited<ReturnType<typeof describe>>;
export type Version = Awaited<ReturnType<typeof versionOf>>;

export interface TabProps {
  about: Description;
  version: Version;
  query: Query;
}

function Source({ version: { subject, version, schemaType } }: TabProps): JSX.Element {
  const params = { path: versionPath(subject, version) };
  const source = useLoad(
    () => ask(api.GET("/schemareg/v1/subjects/{subject}/versions/{version}/source", { params })),
    [params],
  );
  return (
    <Loaded from={source}>
      {(found) => <Code label="Source" text={readable(found.source, schemaType)} format={schemaType} />}
    </Loaded>
  );
}

function Sample({ version: { subject, version }, query }: TabProps): JSX.Element {
  const params = { path: versionPath(subject, version), query: { seed: Number(query.seed ?? 1) } };
  const sample = useLoad(
    async () =>
      valueIn(
        await ask(api.GET("/schemareg/v1/subjects/{subject}/versions/{version}/sample", { params, parseAs: "text" })),
      ),
    [params],
  );
  const [, keepValue] = useDraft("value");
  return (
    <Loaded from={sample}>
      {(text) => (
        <>
          <Block label="Sample message" text={text} />
          <div class="bar below">
            <a href={changed({ seed: params.query.seed + 1 })}>Another sample</a>
            <a href={href("message", { mode: "write", subject, version })} onClick={() => keepValue(text)}>
              Encode this value
            </a>
          </div>
        </>
      )}
    </Loaded>
  );
}

function Review({ version: { subject, version } }: TabProps): JSX.Element {
  const params = { path: versionPath(subject, version) };
  const review = useLoad(
    () => ask(api.GET("/schemareg/v1/subjects/{subject}/versions/{version}/review", { params })),
    [params],
  );
  return (
    <Loaded from={review}>
      {(findings) =>
        findings.length > 0 ? (
          <Findings findings={findings} />
        ) : (
          <p class="empty">The review has nothing to say of this version.</p>
        )
      }
    </Loaded>
  );
}

const TABS = { Fields, Source, History, Compare, References, Sample, Review };

function Heading({ about, version }: { about: Description; version?: Version }): JSX.Element {
  const caller = useContext(CallerContext);
  const on = { subject: about.subject, mayWrite: about.may_write };
  const mayPromote = about.may_write || caller.is_writer;
  return (
    <>
      <div class="bar spread">
        <Title text={about.subject}>
          <SubjectName subject={about.subject} />
        </Title>
        <span class="bar tight">
          <a class="button primary" href={href("propose", { subject: about.subject })}>
            Propose a change
          </a>
          <SetLevel subject={about.subject} current={about.compatibility} />
          {version && (
            <Promote
              subject={about.subject}
              version={version.version}
              bar={mayPromote ? null : `The role ${caller.role} is not a writer.`}
            />
          )}
          {version && <Deprecate {...on} isDeprecated={about.deprecation !== null} />}
          {version ? <Delete {...on} /> : <Restore {...on} />}
        </span>
      </div>
      {version && (
        <p class="bar tight">
          <Badge>{FORMATS[version.schemaType]}</Badge>
          <Badge tone={version.version === about.latest_version ? "good" : "warning"}>
            version {version.version}
            {version.version === about.latest_version ? ", the latest" : ` of ${about.latest_version}`}
          </Badge>
          <Badge>id {version.id}</Badge>
          <LevelBadge level={about.compatibility} />
          {version.version !== about.latest_version && <a href={changed({ version: null })}>Go to the latest</a>}
        </p>
      )}
      {about.deprecation && (
        <p class="notice warning">
          This subject is deprecated
          {about.deprecation.sunset && (
            <>
              , with its sunset on <When at={about.deprecation.sunset} />
            </>
          )}
          .{" "}
          {about.deprecation.successor && (
            <>
              Its successor is <SubjectLink subject={about.deprecation.successor} />.
            </>
          )}{" "}
          {about.deprecation.reason}
        </p>
      )}
    </>
  );
}

async function load(subject: string, asked?: string) {
  const about = await describe(subject);
  if (about.latest_version === null) return { about };
  const latest = () => versionOf(subject, about.latest_version ?? 0);
  return { about, version: await (asked ? versionOf(subject, Number(asked)).catch(latest) : latest()) };
}

export function Subject({ query }: { query: Query }): JSX.Element {
  const loaded = useLoad(() => load(query.name ?? "", query.version), [query.name, query.version]);
  const [tab, Tab] = Object.entries(TABS).find(([key]) => key.toLowerCase() === query.tab) ?? ["Fields", Fields];
  const links = Object.keys(TABS).map((key): [string, string, string] => [
    key,
    key,
    subjectHref(query.name ?? "", { version: query.version, tab: key.toLowerCase() }),
  ]);
  return (
    <>
      {loaded.error !== undefined && (
        <>
          <Title text={query.name ?? "Subject"} />
          <a href={href("", { q: query.name })}>Search for it</a>
        </>
      )}
      <Loaded from={loaded}>
        {({ about, version }) => (
          <>
            <Heading about={about} version={version} />
            {version && query.version && query.version !== String(version.version) && loaded.isCurrent && (
              <p class="notice">Version {query.version} is not live, so this is the latest.</p>
            )}
            {version ? (
              <div class="with-aside">
                <div>
                  <Tabs label="Views of the subject" current={tab} links={links} />
                  <Tab about={about} version={version} query={query} />
                </div>
                <About about={about} version={version} />
              </div>
            ) : (
              <>
                <p class="notice warning">This subject is deleted. Its ids still resolve, and it can be restored.</p>
                <History about={about} query={query} />
              </>
            )}
          </>
        )}
      </Loaded>
    </>
  );
}
