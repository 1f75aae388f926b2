// Fetching for a view, and what it shows meanwhile or instead.
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useState } from "preact/hooks";

export interface Loading<T> {
  value?: T;
  error?: string;
  isCurrent: boolean;
}

/** Have every view fetch again, as after a change. */
export function refresh(): void {
  dispatchEvent(new Event("refresh"));
}

export const messageOf = (cause: unknown): string => (cause instanceof Error ? cause.message : String(cause));

/** The last value stays until the next comes, and an answer that is overtaken is dropped. */
export function useLoad<T>(fetch: () => Promise<T>, inputs: unknown[], delay = 0): Loading<T> {
  const [round, setRound] = useState(0);
  const key = JSON.stringify([round, ...inputs]);
  const [state, setState] = useState<{ key?: string; value?: T; error?: string }>({});

  useEffect(() => {
    const again = () => setRound((n) => n + 1);
    addEventListener("refresh", again);
    return () => removeEventListener("refresh", again);
  }, []);
  useEffect(() => {
    let isWanted = true;
    const timer = setTimeout(() => {
      fetch().then(
        (value) => isWanted && setState({ key, value }),
        (cause: unknown) => isWanted && setState({ key, error: messageOf(cause) }),
      );
    }, delay);
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [key]);
  return { value: state.value, error: state.error, isCurrent: state.key === key };
}

export function Loaded<T>(props: { from: Loading<T>; children: (value: T) => ComponentChildren }): JSX.Element {
  const { value, error, isCurrent } = props.from;
  if (error !== undefined) {
    return (
      <p class="notice error" role="alert">
        {error} <button onClick={refresh}>Try again</button>
      </p>
    );
  }
  return (
    <div aria-busy={!isCurrent}>{value === undefined ? <p class="empty">Loading…</p> : props.children(value)}</div>
  );
}

/** Text that outlives a failed request, another view and a reload. Null forgets it. */
export function useDraft(key: string): [string | null, (text: string | null) => void] {
  const [typed, setTyped] = useState<Record<string, string | null>>({});
  const keep = (text: string | null) => {
    setTyped((before) => ({ ...before, [key]: text }));
    sessionStorage.removeItem(`draft ${key}`);
    try {
      if (text !== null) sessionStorage.setItem(`draft ${key}`, text);
    } catch {
      // A text past the browser's quota stays in the page alone.
    }
  };
  return [key in typed ? (typed[key] ?? null) : sessionStorage.getItem(`draft ${key}`), keep];
}
