import { use } from "react";
import { Disclosure } from "../shared/Detail";
import { definitionOf, report, servicesByName, type Tool } from "./data";
import { Example } from "./Example";
import { Fields } from "./Fields";
import { Prose } from "./Prose";
import { href } from "./route";
import { Steps } from "./Steps";

export const methodOf = (tool: Tool) => (tool.workflow ? "workflow" : tool.method);

export function Method({ of }: { of: Tool }) {
  return (
    <code className="method" data-method={of.method}>
      {methodOf(of)}
    </code>
  );
}

/** What sets a tool apart, in words that the filter finds. */
export function notesOf(tool: Tool): string[] {
  const notes = [
    servicesByName.get(tool.service)?.is_old && "earlier run",
    tool.deprecated && "deprecated",
    tool.confirm && "confirmed",
    tool.redact && "redacted",
    tool.hide && "hidden arguments",
    tool.pinned && "pinned arguments",
    tool.view && `${tool.view} view`,
  ];
  return notes.filter((note) => typeof note === "string");
}

export function ToolPage({ tool }: { tool: Tool }) {
  const definition = use(definitionOf(tool));
  const { description, annotations, inputSchema, _meta } = definition;
  const { example } = _meta["mcpgen/operation"];
  const resource = report.resources.find(({ tools }) => tools.includes(tool.name));
  return (
    <article className="stack">
      <h2>{tool.name}</h2>
      <p>
        <Method of={tool} /> <code>{tool.path}</code>
      </p>
      <div className="row">
        {annotations.readOnlyHint && <span className="badge">read-only</span>}
        {annotations.destructiveHint && <span className="badge error">destructive</span>}
        {notesOf(tool).map((note) => (
          <span key={note} className="badge">
            {note}
          </span>
        ))}
        {resource && <a href={href("graph", resource.id)}>{resource.id} in the graph</a>}
      </div>
      <Prose text={description} />
      <Rules of={tool} />
      {tool.workflow && <Steps of={tool.workflow} />}
      <h3>Arguments</h3>
      {inputSchema.description?.includes("[cut]") && (
        <p className="muted">
          A part marked [cut] is shortened, to keep the definition small for a model. Calls are
          checked against all of it, and <code>mcpgen show {tool.name} --pointer /ARGUMENT</code>{" "}
          shows more.
        </p>
      )}
      <Fields of={inputSchema} />
      {example && <Example tool={tool} example={example} />}
      <Disclosure summary="The definition as JSON">
        <pre>
          {JSON.stringify(definition, (key, value) => (key === "x-title" ? undefined : value), 2)}
        </pre>
      </Disclosure>
    </article>
  );
}

/** What the config says of a tool's calls. */
function Rules({ of: { confirm, redact, hide, pinned } }: { of: Tool }) {
  const lists = Object.entries({
    "Taken out of replies": redact,
    "Hidden, so that no call can set them": hide,
    "Pinned to one value": pinned,
  }).filter(([, names]) => names);
  if (!confirm && lists.length === 0) return null;
  return (
    <>
      <h3>Rules</h3>
      <ul>
        {confirm && <li>The user is asked before each call.</li>}
        {lists.map(([rule, names]) => (
          <li key={rule}>
            {rule}: <code>{names?.join(", ")}</code>
          </li>
        ))}
      </ul>
    </>
  );
}
