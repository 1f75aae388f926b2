// Who is using the console, and logging in.
import { createContext, type JSX } from "preact";
import { useContext, useState } from "preact/hooks";
import { api, ask, setCredentials } from "./api";
import { messageOf } from "./load";
import { Title } from "./parts";

export interface Caller {
  role: string;
  is_writer: boolean;
  is_admin: boolean;
}

export const CallerContext = createContext<Caller>({ role: "", is_writer: false, is_admin: false });

export const whoAmI = (): Promise<Caller> => ask(api.GET("/schemareg/v1/me"));

/** Why the caller may not do what needs an admin, or null. */
export function useAdminBar(): string | null {
  const caller = useContext(CallerContext);
  return caller.is_admin ? null : `This needs schemareg_admin, which ${caller.role} is not.`;
}

export function useWriterBar(mayWrite: boolean): string | null {
  const caller = useContext(CallerContext);
  return mayWrite ? null : `The role ${caller.role} may not write to this subject.`;
}

function headerFrom(form: FormData): string {
  const text = (name: string) => form.get(name) as string;
  if (form.has("token")) return `Bearer ${text("token").trim()}`;
  return `Basic ${btoa(String.fromCharCode(...new TextEncoder().encode(`${text("role")}:${text("password")}`)))}`;
}

export function Login(props: { onDone: (caller: Caller) => void; onCancel?: () => void }): JSX.Element {
  const [byToken, setByToken] = useState(false);
  const [error, setError] = useState<string>();

  function submit(event: Event): void {
    event.preventDefault();
    setCredentials(headerFrom(new FormData(event.currentTarget as HTMLFormElement)));
    whoAmI().then(props.onDone, (cause: unknown) => {
      setCredentials(null);
      setError(messageOf(cause));
    });
  }

  return (
    <form class="card login" onSubmit={submit}>
      <Title text="Log in" />
      {byToken ? (
        <label key="token">
          Bearer token <input name="token" type="password" autocomplete="off" required />
        </label>
      ) : (
        <>
          <label>
            PostgreSQL role <input name="role" autocomplete="username" autocapitalize="off" required />
          </label>
          <label>
            Password <input name="password" type="password" autocomplete="current-password" required />
          </label>
        </>
      )}
      {error !== undefined && (
        <p class="notice error" role="alert">
          {error}
        </p>
      )}
      <div class="bar">
        <button class="primary">Log in</button>
        <button type="button" onClick={() => setByToken(!byToken)}>
          {byToken ? "Use a password" : "Use a token"}
        </button>
        {props.onCancel && (
          <button type="button" onClick={props.onCancel}>
            Cancel
          </button>
        )}
      </div>
    </form>
  );
}
