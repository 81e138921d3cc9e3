import type { CallToolResult } from "@modelcontextprotocol/client";
import { field, isObject, type Json, parse } from "../shared/json";

/** What the server says about how to show a result. `src/server/apps.rs` writes it. */
export interface View {
  title: string;
  /** The keys that lead from the reply to its list, if it is one. */
  list?: string[];
  /** The fields of the object, or of each item, the most telling first. */
  fields: { key: string; description?: string; enum?: boolean }[];
  /** The call that gives the next page. */
  next?: Call;
  /** Whether `next` gives the earlier pages again, since no argument can skip them. */
  restarts?: boolean;
  /** The whole reply, where the model was given only a part. */
  reply?: string;
}

export interface Call {
  name: string;
  arguments: Record<string, unknown>;
}

export type Content =
  | { kind: "error"; title: string; message: string }
  | { kind: "text"; view: View; text: string }
  | { kind: "object"; view: View; value: Json }
  | { kind: "list"; view: View; items: Json[] };

export function read(result: CallToolResult): Content {
  const view = (result._meta?.["mcpgen/view"] ?? { title: "Result", fields: [] }) as View;
  const text = view.reply ?? result.content.find((block) => block.type === "text")?.text ?? "";
  const value = parseIfJson(text);
  if (result.isError) {
    const error = field(value, "error");
    const status = field(error, "status");
    const title = status ? `The call failed with status ${status}` : "The call failed";
    return { kind: "error", title, message: String(field(error, "message") ?? text) };
  }
  // `_select`, or an API that breaks its spec, can give another shape than the view expects.
  const items = Array.isArray(value) ? value : view.list?.reduce<Json | undefined>(field, value);
  if (Array.isArray(items)) return { kind: "list", view, items };
  return isObject(value) ? { kind: "object", view, value } : { kind: "text", view, text };
}

function parseIfJson(text: string): Json | undefined {
  try {
    return parse(text);
  } catch {
    return undefined;
  }
}

export function hints(view: View): Map<string, string> {
  return new Map(view.fields.map(({ key, description }) => [key, description ?? ""]));
}
