/** A number that a float would change, such as a 64-bit id or 19.90, kept as it was written. */
export class Exact {
  constructor(readonly text: string) {}

  toString(): string {
    return this.text;
  }

  toJSON(): unknown {
    // An engine that gives a reviver the source text has `rawJSON` too.
    return (JSON as unknown as { rawJSON(text: string): unknown }).rawJSON(this.text);
  }
}

export type Json = null | boolean | number | string | Exact | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

export function parse(text: string): Json {
  return JSON.parse(text, (_key, value: unknown, context?: { source?: string }) => {
    const source = typeof value === "number" ? context?.source : undefined;
    return source !== undefined && source !== String(value) ? new Exact(source) : value;
  });
}

export function isObject(value: Json | undefined): value is JsonObject {
  return (
    typeof value === "object" &&
    value !== null &&
    !Array.isArray(value) &&
    !(value instanceof Exact)
  );
}

/** An object's own field: a reply may name one `constructor`, or lack it. */
export function field(value: Json | undefined, key: string): Json | undefined {
  return isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
}

export const NAMING_KEYS = ["name", "title", "display_name", "displayName", "login", "email", "id"];

/** What an object is best called, if a field says. */
export function nameOf(value: Json): string | undefined {
  const names = NAMING_KEYS.map((key) => field(value, key));
  return names.find((name) => name && !isObject(name) && !Array.isArray(name))?.toString();
}

/** Any value on one line. */
export function summary(value: Json | undefined): string {
  if (value === undefined || value === null) return "";
  if (Array.isArray(value)) return value.slice(0, 20).map(summary).join(", ");
  if (isObject(value)) return nameOf(value) ?? count(Object.keys(value).length, "field");
  return String(value);
}

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;
}
