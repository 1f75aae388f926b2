// All that the console asks of CodeMirror. Its colours are the page's variables.
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { json } from "@codemirror/lang-json";
import {
  bracketMatching,
  HighlightStyle,
  indentOnInput,
  StreamLanguage,
  syntaxHighlighting,
} from "@codemirror/language";
import { protobuf } from "@codemirror/legacy-modes/mode/protobuf";
import { setDiagnostics } from "@codemirror/lint";
import { MergeView } from "@codemirror/merge";
import { searchKeymap } from "@codemirror/search";
import { Annotation, EditorState, type Extension } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";

export interface Mark {
  line: number;
  column: number;
  severity: "error" | "warning";
  message: string;
}

export interface Editor {
  show: (text: string) => void;
  mark: (marks: Mark[]) => void;
  visit: (line: number) => void;
  destroy: () => void;
}

const colours = HighlightStyle.define([
  { tag: [tags.keyword, tags.propertyName], color: "var(--accent)" },
  { tag: tags.string, color: "var(--good)" },
  { tag: [tags.number, tags.bool, tags.null], color: "var(--warning)" },
  { tag: tags.comment, color: "var(--muted)", fontStyle: "italic" },
]);

const underline = (tone: string) => ({
  backgroundImage: "none",
  backgroundColor: `var(--${tone}-soft)`,
  textDecoration: `underline wavy var(--${tone})`,
});

const theme = EditorView.theme({
  "&": { fontSize: "13px" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.55" },
  ".cm-content": { caretColor: "var(--text)" },
  ".cm-gutters, .cm-panels, .cm-tooltip": {
    background: "var(--soft)",
    color: "var(--muted)",
    borderColor: "var(--line)",
  },
  ".cm-lintRange-error": underline("error"),
  ".cm-lintRange-warning": underline("warning"),
  "&.cm-merge-a .cm-changedLine": { background: "var(--error-soft)" },
  "&.cm-merge-b .cm-changedLine": { background: "var(--good-soft)" },
  "&.cm-editor .cm-collapsedLines": { background: "var(--soft)", color: "var(--muted)" },
});

const fromPage = Annotation.define<boolean>();

const basics = (label: string, format: string | null): Extension => [
  theme,
  lineNumbers(),
  syntaxHighlighting(colours),
  format === "PROTOBUF" ? StreamLanguage.define(protobuf) : json(),
  keymap.of([...defaultKeymap, ...searchKeymap, ...historyKeymap]),
  EditorView.lineWrapping,
  EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
];

const editing = (onChange: (text: string) => void): Extension => [
  history(),
  bracketMatching(),
  indentOnInput(),
  EditorView.theme({ "&": { height: "var(--editor-height)" } }),
  // The page takes a dropped file for the whole text.
  EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length) }),
  EditorView.updateListener.of((update) => {
    if (update.docChanged && !update.transactions.some((each) => each.annotation(fromPage))) {
      onChange(update.state.doc.toString());
    }
  }),
];

export function openEditor(
  root: ShadowRoot,
  options: { label: string; text: string; format: string | null; onChange?: (text: string) => void },
): Editor {
  // The page hears of a text a moment late, and must not undo what was typed since.
  const typed = new Set<string>();
  const { onChange } = options;
  const report = (text: string) => {
    typed.add(text);
    onChange?.(text);
  };
  const view = new EditorView({
    root,
    parent: root,
    doc: options.text,
    extensions: [basics(options.label, options.format), onChange ? editing(report) : EditorState.readOnly.of(true)],
  });
  const lineAt = (line: number) => view.state.doc.line(Math.min(Math.max(line, 1), view.state.doc.lines));

  return {
    show(text) {
      const isShown = text === view.state.doc.toString();
      if (isShown || !typed.has(text)) typed.clear();
      if (isShown || typed.has(text)) return;
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: text }, annotations: fromPage.of(true) });
    },
    mark(marks) {
      const diagnostics = marks.map(({ line, column, severity, message }) => {
        const { from, to } = lineAt(line);
        return { from: Math.max(from, Math.min(from + column - 1, to - 1)), to, severity, message };
      });
      view.dispatch(setDiagnostics(view.state, diagnostics));
    },
    visit(line) {
      view.dispatch({ selection: { anchor: lineAt(line).from }, scrollIntoView: true });
      view.focus();
    },
    destroy: () => view.destroy(),
  };
}

export function openComparison(root: ShadowRoot, before: string, after: string, format: string | null): MergeView {
  const side = (label: string, doc: string) => ({
    doc,
    extensions: [basics(label, format), EditorState.readOnly.of(true)],
  });
  return new MergeView({
    root,
    parent: root,
    a: side("Earlier source", before),
    b: side("Later source", after),
    collapseUnchanged: { margin: 3, minSize: 8 },
  });
}
