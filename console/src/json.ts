// Messages may hold integers and decimals that a JavaScript number would round.
const TOKEN = /"(?:[^"\\]|\\.)*"|[{[]\s*[}\]]|[{}[\],:]|[^\s"{}[\],:]+/g;

/** JSON text laid out on lines, with every token as it was. */
export function indented(text: string): string {
  let depth = 0;
  const line = () => `\n${"  ".repeat(depth)}`;
  return Array.from(text.matchAll(TOKEN), ([token]) => {
    if (token === "{" || token === "[") {
      depth++;
      return token + line();
    }
    if (token === "}" || token === "]") {
      depth = Math.max(depth - 1, 0);
      return line() + token;
    }
    return token === "," ? token + line() : token === ":" ? ": " : token;
  }).join("");
}

/** The member "value" of an answer's text, which the registry puts last. */
export const valueIn = (answer: string): string => indented(/"value":(.*)\}\s*$/s.exec(answer)?.[1] ?? "");

/** An object's text with the user's own text as its member "value". Throws if that is not JSON. */
export function withValue(members: object, value: string): string {
  JSON.parse(value);
  return JSON.stringify({ ...members, value: 0 }).replace(/0\}$/, () => `${value}}`);
}

/** A canonical Avro or JSON Schema text is one line, which nobody wrote. */
export const readable = (source: string, format: string | null): string =>
  format === "PROTOBUF" || source.includes("\n") ? source : `${indented(source)}\n`;

/** A number that would be rounded is kept as its text, for JSON.stringify, where the browser can. */
export function parseExactly(text: string): unknown {
  const { rawJSON } = JSON as { rawJSON?: (source: string) => unknown };
  return JSON.parse(text, (_, value: unknown, context?: { source?: string }) =>
    rawJSON && typeof value === "number" && context?.source && context.source !== String(value)
      ? rawJSON(context.source)
      : value,
  );
}
