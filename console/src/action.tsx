// A button that changes something, after a confirmation that says what will happen.
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useId, useRef, useState } from "preact/hooks";
import { messageOf, refresh } from "./load";

export type Values = Record<string, string | undefined>;

export interface Input {
  name: string;
  label: string;
  options?: string[];
  type?: "datetime-local";
  initial?: string | null;
  isRequired?: boolean;
}

export interface ActionProps {
  label: string;
  /** Why the caller may not, or null. */
  bar: string | null;
  inputs?: Input[];
  needsReason?: boolean;
  tone?: "primary" | "danger";
  explain: (values: Values) => ComponentChildren;
  /** Gives a sentence about what was done. */
  run: (values: Values) => Promise<string>;
}

export const isoTime = (local?: string): string | undefined => local && new Date(local).toISOString();

function Control(props: { input: Input; value?: string; onInput: (value?: string) => void }): JSX.Element {
  const { input, value } = props;
  const take = (event: Event) => props.onInput((event.currentTarget as HTMLInputElement).value || undefined);
  return (
    <label>
      {input.label}
      {input.options ? (
        <select value={value} onChange={take}>
          {input.options.map((option) => (
            <option>{option}</option>
          ))}
        </select>
      ) : (
        <input type={input.type as "text"} value={value ?? ""} required={input.isRequired} onInput={take} />
      )}
    </label>
  );
}

function Confirmation(
  props: ActionProps & { typed: Values; onType: (typed: Values) => void; onClose: () => void },
): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  const [error, setError] = useState<string>();
  const [isBusy, setBusy] = useState(false);
  const inputs = [...(props.inputs ?? []), { name: "reason", label: "Reason", isRequired: props.needsReason }];
  const values: Values = {
    ...Object.fromEntries(inputs.map((input) => [input.name, input.initial ?? input.options?.[0]])),
    ...props.typed,
  };
  useEffect(() => dialog.current?.showModal(), []);

  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    setBusy(true);
    try {
      dispatchEvent(new CustomEvent("done", { detail: await props.run(values) }));
      props.onType({});
      dialog.current?.close();
      refresh();
    } catch (cause) {
      setError(messageOf(cause));
    }
    setBusy(false);
  }

  return (
    <dialog ref={dialog} aria-labelledby={heading} onClose={props.onClose}>
      <form onSubmit={(event) => void submit(event)}>
        <h2 id={heading}>{props.label}</h2>
        <div>{props.explain(values)}</div>
        {inputs.map((input) => (
          <Control
            input={input}
            value={values[input.name]}
            onInput={(value) => props.onType({ ...props.typed, [input.name]: value })}
          />
        ))}
        {error !== undefined && (
          <p class="notice error" role="alert">
            {error}
          </p>
        )}
        <div class="bar end">
          <button type="button" onClick={() => dialog.current?.close()}>
            Cancel
          </button>
          <button class={props.tone ?? "primary"} disabled={isBusy}>
            {props.label}
          </button>
        </div>
      </form>
    </dialog>
  );
}

/** A barred one can still take the focus, so that its reason can be read. What was typed outlives a cancel. */
export function Action(props: ActionProps): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  const [typed, setTyped] = useState<Values>({});
  const reason = useId();
  return (
    <span class="action">
      <button
        class={props.tone}
        aria-disabled={props.bar !== null}
        aria-describedby={props.bar !== null ? reason : undefined}
        onClick={() => setOpen(props.bar === null)}
      >
        {props.label}
      </button>
      {props.bar !== null && (
        <span id={reason} role="tooltip">
          {props.bar}
        </span>
      )}
      {isOpen && <Confirmation {...props} typed={typed} onType={setTyped} onClose={() => setOpen(false)} />}
    </span>
  );
}
