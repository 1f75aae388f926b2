// Views are named after the "#", so that any server of static files can serve every one.
import { useEffect, useState } from "preact/hooks";

export type Query = Record<string, string | undefined>;
type Changes = Record<string, string | number | null | undefined>;

export interface Route {
  page: string;
  query: Query;
}

export function href(page: string, query: Changes = {}): string {
  const given = Object.entries(query).flatMap(([key, value]) =>
    value === null || value === undefined || value === "" ? [] : [[key, String(value)]],
  );
  return `#/${page}${given.length > 0 ? "?" : ""}${new URLSearchParams(given).toString()}`;
}

export const subjectHref = (subject: string | null, query: Changes = {}): string =>
  href("subject", { name: subject, ...query });

function current(): Route {
  const [, page = "", query] = /^#?\/?([^?]*)\??(.*)$/s.exec(location.hash) ?? [];
  return { page, query: Object.fromEntries(new URLSearchParams(query)) };
}

/** The present view with other parameters. */
export const changed = (changes: Changes): string => href(current().page, { ...current().query, ...changes });

export function go(target: string): void {
  location.hash = target;
}

/** For typing, where each key must not become a step of the back button. */
export function amend(changes: Changes): void {
  history.replaceState(null, "", changed(changes));
  dispatchEvent(new Event("hashchange"));
}

export function useRoute(): Route {
  const [route, setRoute] = useState(current);
  useEffect(() => {
    const follow = () => setRoute(current());
    addEventListener("hashchange", follow);
    follow();
    return () => removeEventListener("hashchange", follow);
  }, []);
  return route;
}
