// The registry's public routes, with the caller's own credentials.
import createClient from "openapi-fetch";
import type { components, paths } from "./openapi";

type Schemas = components["schemas"];
type RowName<Key> = Key extends `row.${infer Name}` ? Name : never;
export type Row<Name extends RowName<keyof Schemas>> = Schemas[`row.${Name}`];
export type Level = Schemas["Level"];

export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

const TOKEN_KEY = "token";
const base = new URL("..", location.href).href.replace(/\/$/, "");

// A password lives only here. A token, which expires, also survives a reload of its tab.
let authorization = sessionStorage.getItem(TOKEN_KEY);

export const hasCredentials = (): boolean => authorization !== null;

export function setCredentials(header: string | null): void {
  authorization = header;
  sessionStorage.removeItem(TOKEN_KEY);
  if (header?.startsWith("Bearer ")) sessionStorage.setItem(TOKEN_KEY, header);
}

export const api = createClient<paths>({ baseUrl: base, headers: { "X-Requested-With": "fetch" } });
api.use({
  onRequest({ request }) {
    if (authorization !== null) request.headers.set("Authorization", authorization);
  },
});

/** The answer's body. Anything but success is thrown as a Refusal. */
export async function ask<T>(request: Promise<{ data?: T; error?: unknown; response: Response }>): Promise<T> {
  const { data, error, response } = await request.catch((cause: unknown) => {
    throw cause instanceof TypeError ? new Refusal(0, "The registry did not answer. Check the connection.") : cause;
  });
  if (response.ok) return data as T;
  if (response.status === 401) dispatchEvent(new Event("unauthorized"));
  const message = (error as { message?: string } | undefined)?.message;
  throw new Refusal(response.status, message ?? `The registry answered with HTTP ${response.status}.`);
}

/** A browser would take the subjects "." and ".." for steps in the path. */
export const named = (subject: string): { subject: string } => ({
  subject: /^\.\.?$/.test(subject) ? `:.:${subject}` : subject,
});

export function splitSubject(subject: string): { context: string; name: string } {
  const [, context = ".", name = subject] = /^:(\.[^:]*):(.*)$/s.exec(subject) ?? [];
  return { context, name };
}

export const qualify = (context: string, name: string): string =>
  context === "." || name.startsWith(":.") ? name : `:${context}:${name}`;

/** Options that send a request in a context. */
export const inContext = (context: string): { baseUrl: string } => ({
  baseUrl: context === "." ? base : `${base}/contexts/${encodeURIComponent(context)}`,
});

export const LEVELS: Level[] = [
  "BACKWARD",
  "BACKWARD_TRANSITIVE",
  "FORWARD",
  "FORWARD_TRANSITIVE",
  "FULL",
  "FULL_TRANSITIVE",
  "NONE",
];
export const FORMATS: Record<string, string> = { AVRO: "Avro", PROTOBUF: "Protobuf", JSON: "JSON Schema" };
