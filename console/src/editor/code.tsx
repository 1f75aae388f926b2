// Source text on a page. CodeMirror is fetched only when one of these is shown.
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Editor, Mark } from "./codemirror";

type Library = typeof import("./codemirror");

/** In a shadow root CodeMirror's styles need no <style> element, which our policy forbids. */
function useMounted<T extends { destroy: () => void }>(
  make: (library: Library, root: ShadowRoot) => T,
  inputs: unknown[],
): [JSX.Element, T | undefined] {
  const host = useRef<HTMLDivElement>(null);
  const [made, setMade] = useState<T>();
  const [hasFailed, setFailed] = useState(false);
  const latest = useRef(make);
  latest.current = make;

  useEffect(() => {
    let view: T | undefined;
    let isWanted = true;
    import("./codemirror").then(
      (library) => {
        if (!isWanted || !host.current) return;
        view = latest.current(library, host.current.shadowRoot ?? host.current.attachShadow({ mode: "open" }));
        setMade(view);
      },
      () => setFailed(true),
    );
    return () => {
      isWanted = false;
      view?.destroy();
    };
  }, inputs);
  return [
    <div class="code" ref={host}>
      <p class="empty">{hasFailed ? "The editor could not be loaded. Reload the page." : "Loading…"}</p>
    </div>,
    made,
  ];
}

export function Code(props: {
  label: string;
  text: string;
  format: string | null;
  onChange?: (text: string) => void;
  marks?: Mark[];
  /** A new object moves the cursor again. */
  cursor?: { line: number };
}): JSX.Element {
  const onChange = useRef(props.onChange);
  onChange.current = props.onChange;
  const [element, editor] = useMounted<Editor>(
    (library, root) =>
      library.openEditor(root, { ...props, onChange: props.onChange && ((text) => onChange.current?.(text)) }),
    [props.format],
  );
  useEffect(() => editor?.show(props.text), [editor, props.text]);
  useEffect(() => props.marks && editor?.mark(props.marks), [editor, props.marks]);
  useEffect(() => props.cursor && editor?.visit(props.cursor.line), [props.cursor]);
  return element;
}

export function SideBySide(props: { before: string; after: string; format: string | null }): JSX.Element {
  return useMounted(
    (library, root) => library.openComparison(root, props.before, props.after, props.format),
    [props.before, props.after, props.format],
  )[0];
}
