// The frame around every page.
import { render, type JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { hasCredentials, Refusal, setCredentials } from "./api";
import { messageOf, refresh } from "./load";
import { Attention } from "./pages/attention";
import { Audit } from "./pages/audit";
import { Find } from "./pages/find";
import { Message } from "./pages/message";
import { Propose } from "./pages/propose";
import { Rules } from "./pages/rules";
import { Tabs, Title } from "./parts";
import { href, useRoute, type Query } from "./route";
import { CallerContext, Login, whoAmI, type Caller } from "./session";
import { Subject } from "./subject/subject";

const PAGES = new Map<string, [string, (props: { query: Query }) => JSX.Element]>([
  ["", ["Subjects", Find]],
  ["subject", ["", Subject]],
  ["propose", ["Propose", Propose]],
  ["message", ["Messages", Message]],
  ["attention", ["Attention", Attention]],
  ["audit", ["Audit log", Audit]],
  ["rules", ["Rules", Rules]],
]);

const NotFound = (): JSX.Element => (
  <>
    <Title text="No such page" />
    <a href={href("")}>Go to the list of subjects</a>
  </>
);

function Outcome(): JSX.Element {
  const [text, setText] = useState("");
  useEffect(() => {
    const show = (event: Event) => setText((event as CustomEvent<string>).detail);
    addEventListener("done", show);
    return () => removeEventListener("done", show);
  }, []);
  useEffect(() => {
    const timer = setTimeout(() => setText(""), 12_000);
    return () => clearTimeout(timer);
  }, [text]);
  return (
    <p class="outcome" role="status">
      {text}
    </p>
  );
}

function logOut(): void {
  setCredentials(null);
  sessionStorage.clear();
  location.reload();
}

function Console(): JSX.Element {
  const { page, query } = useRoute();
  const [caller, setCaller] = useState<Caller>();
  const [login, setLogin] = useState<"asked" | "needed">();
  const [failure, setFailure] = useState<string>();
  const main = useRef<HTMLElement>(null);
  const Page = PAGES.get(page)?.[1] ?? NotFound;
  const place = `${page} ${page === "subject" ? query.name : ""}`;

  useEffect(() => {
    addEventListener("unauthorized", () => setLogin("needed"));
    whoAmI().then(setCaller, (cause: unknown) =>
      cause instanceof Refusal && [401, 403].includes(cause.status) ? setLogin("needed") : setFailure(messageOf(cause)),
    );
  }, []);
  useEffect(() => {
    if (caller === undefined) return;
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [place]);

  function loggedIn(who: Caller): void {
    setCaller(who);
    setLogin(undefined);
    refresh();
  }

  const links = [...PAGES].flatMap(([key, [text]]): [string, string, string][] =>
    text ? [[key, text, href(key)]] : [],
  );
  return (
    <>
      <header>
        <a class="brand" href={href("")}>
          pg_schemareg
        </a>
        <Tabs label="Areas" current={page === "subject" ? "" : page} links={links} />
        {caller && (
          <span class="who">
            <span title="Your role">{caller.role}</span>
            {hasCredentials() ? (
              <button onClick={logOut}>Log out</button>
            ) : (
              <button onClick={() => setLogin("asked")}>Log in</button>
            )}
          </span>
        )}
      </header>
      <main ref={main} tabIndex={-1}>
        {failure !== undefined && (
          <p class="notice error" role="alert">
            {failure} <button onClick={() => location.reload()}>Try again</button>
          </p>
        )}
        {login && (
          <Login onDone={loggedIn} onCancel={caller && !hasCredentials() ? () => setLogin(undefined) : undefined} />
        )}
        {caller && !login && (
          <CallerContext.Provider value={caller}>
            <Page key={place} query={query} />
          </CallerContext.Provider>
        )}
        <Outcome />
      </main>
    </>
  );
}

render(<Console />, document.body.appendChild(document.createElement("div")));
