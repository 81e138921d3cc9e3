// The data that `src/emit/html.rs` puts in the page.

import { type Json, parse } from "../shared/json";

export interface Report {
  totals: Record<string, number>;
  modes: Record<string, { tools: number; tokens: number }>;
  services: { name: string; title: string; version: string; tools: number }[];
  diagnostics: Diagnostic[];
  tools: Tool[];
  resources: Resource[];
  edges: Edge[];
}

export interface Diagnostic {
  severity: "error" | "warning";
  code: string;
  message: string;
  file: string;
  line: number;
  column: number;
  pointer: string;
  help: string;
}

export interface Tool {
  name: string;
  title: string;
  method: string;
  path: string;
  group: string;
  /** The block that holds its definition. */
  chunk: number;
  view?: "table" | "detail";
  deprecated?: boolean;
}

export interface Resource {
  id: string;
  service: string;
  tools: string[];
}

/** `from` needs `to`. */
export interface Edge {
  from: string;
  to: string;
  kind: string;
  via: string;
  required?: boolean;
}

export interface Definition {
  name: string;
  description: string;
  inputSchema: Schema;
  annotations: { readOnlyHint?: boolean; destructiveHint?: boolean };
  _meta: { "mcpgen/operation": { example?: Json } };
}

export interface Schema {
  type?: string | string[];
  format?: string;
  title?: string;
  description?: string;
  enum?: Json[];
  default?: Json;
  properties?: Record<string, Schema>;
  required?: string[];
  items?: Schema;
  anyOf?: Schema[];
}

function block(id: string): string {
  return document.getElementById(id)?.textContent ?? "";
}

export const report: Report = JSON.parse(block("report"));

const definitions = new Map<Tool, Promise<Definition>>();

/** Definitions are most of the file, so they stay compressed until one is opened. */
export function definitionOf(tool: Tool): Promise<Definition> {
  const definition = definitions.get(tool) ?? unpack(tool);
  definitions.set(tool, definition);
  return definition;
}

async function unpack({ name, chunk }: Tool): Promise<Definition> {
  const bytes = Uint8Array.from(atob(block(`chunk-${chunk}`)), (char) => char.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const all = parse(await new Response(stream).text()) as unknown as Definition[];
  const found = all.find((definition) => definition.name === name);
  if (!found) throw new Error(`The page has no definition of ${name}.`);
  return found;
}
