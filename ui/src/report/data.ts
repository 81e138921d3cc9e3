// The data that `src/emit/html.rs` puts in the page.

import { type Json, parse } from "../shared/json";

export interface Report {
  totals: Record<string, number>;
  modes: Record<string, { tools: number; tokens: number }>;
  /** The most tools that the default mode lists one by one. */
  max_listed: number;
  /** Whether the page's folder is an input for commands. */
  is_beside_json: boolean;
  services: Service[];
  diagnostics: Diagnostic[];
  tools: Tool[];
  resources: Resource[];
  edges: Edge[];
  /** By resource: what its creation takes, the most usual first, and in order with `required`. */
  creations: Record<string, { usual: string[]; order: [string, boolean][] }>;
  vocabulary: {
    lexicon: string;
    stop_words: string[];
    verbs: Record<string, { plain: string; telling: string }>;
  };
}

export interface Service {
  name: string;
  title: string;
  version: string;
  sources: string[];
  tools: number;
  base_url: string | null;
  env: { name: string; purpose: string; secret: boolean }[];
  credentials: string | null;
  synonyms: Record<string, string[]>;
  /** Whether its tools are those of an earlier run. */
  is_old: boolean;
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
  service: string;
  title: string;
  method: string;
  path: string;
  group: string;
  /** The block that holds its definition. */
  chunk: number;
  view?: "table" | "detail";
  action?: string;
  deprecated?: boolean;
  confirm?: boolean;
  redact?: string[];
  hide?: string[];
  pinned?: string[];
  workflow?: Workflow;
}

export interface Workflow {
  depends_on: string[];
  steps: { id: string; tool: string; on_success: Outcome[]; on_failure: Outcome[] }[];
}

export interface Outcome {
  effect: string;
  criteria: { context?: string; condition: string }[];
}

export interface Resource {
  id: string;
  service: string;
  tools: string[];
  actions: { create?: string };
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
  /** The title of a choice. Only the page has it. */
  "x-title"?: string;
  description?: string;
  enum?: Json[];
  default?: Json;
  properties?: Record<string, Schema>;
  required?: string[];
  items?: Schema;
  prefixItems?: Schema[];
  additionalProperties?: Schema | false;
  patternProperties?: Record<string, Schema>;
  anyOf?: Schema[];
  allOf?: Schema[];
  /** Bounds, and the pattern. */
  [keyword: string]: unknown;
}

function block(id: string): string {
  return document.getElementById(id)?.textContent ?? "";
}

export const report: Report = JSON.parse(block("report"));

export const toolsByName = new Map(report.tools.map((tool) => [tool.name, tool]));
export const servicesByName = new Map(report.services.map((service) => [service.name, service]));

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
