import { Suspense, use } from "react";
import { Disclosure } from "../shared/Detail";
import { Notice } from "../shared/Notice";
import type { Column } from "../shared/Table";
import { useToast } from "../shared/Toasts";
import { definitionOf, report, type Tool } from "./data";
import { Fields } from "./Fields";
import { go, href } from "./route";
import { Split } from "./Split";

export const toolsByName = new Map(report.tools.map((tool) => [tool.name, tool]));

const COLUMNS: Column<Tool>[] = [
  {
    title: "Method",
    width: 76,
    value: (tool) => tool.method,
    render: (tool) => <Method of={tool} />,
  },
  {
    title: "Tool",
    width: 260,
    value: (tool) => tool.name,
    render: (tool) => <code>{tool.name}</code>,
  },
  { title: "Group", width: 100, value: (tool) => tool.group },
  { title: "View", width: 64, hint: "With serve --apps", value: (tool) => tool.view ?? "" },
];

function textOf({ name, title, method, path, group, view }: Tool): string {
  return [name, title, method, path, group, view].join(" ");
}

export function Tools({ item }: { item: string }) {
  return (
    <Split
      noun="tool"
      rows={report.tools}
      columns={COLUMNS}
      textOf={textOf}
      current={toolsByName.get(item)}
      onOpen={(tool) => go("tools", tool.name)}
    >
      {(tool) => (
        <Suspense fallback={<Notice kind="loading" title="Unpacking…" />}>
          <ToolPage key={tool.name} tool={tool} />
        </Suspense>
      )}
    </Split>
  );
}

export function Method({ of }: { of: Tool }) {
  return (
    <code className="method" data-method={of.method}>
      {of.method}
    </code>
  );
}

function ToolPage({ tool }: { tool: Tool }) {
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
        {tool.deprecated && <span className="badge warning">deprecated</span>}
        {tool.view && <span className="badge">{tool.view} view</span>}
        {resource && <a href={href("graph", resource.id)}>{resource.id} in the graph</a>}
      </div>
      <p className="prose">{description}</p>
      <h3>Arguments</h3>
      <Fields of={inputSchema} />
      {example && <Example name={tool.name} example={example} />}
      <Disclosure summary="The definition as JSON">
        <pre>{JSON.stringify(definition, null, 2)}</pre>
      </Disclosure>
    </article>
  );
}

function Example({ name, example }: { name: string; example: unknown }) {
  const toast = useToast();
  const copy = async () => {
    const quoted = JSON.stringify(example).replaceAll("'", "'\\''");
    try {
      await navigator.clipboard.writeText(`mcpgen call ${name} --args '${quoted}'`);
      toast({ text: "Copied the command" });
    } catch {
      toast({ text: "The browser refused to copy", isError: true });
    }
  };
  return (
    <>
      <div className="row spread">
        <h3>Example</h3>
        <button type="button" className="button" onClick={copy}>
          Copy as a command
        </button>
      </div>
      <pre>{JSON.stringify(example, null, 2)}</pre>
    </>
  );
}
