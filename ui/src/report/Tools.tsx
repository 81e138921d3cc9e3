import { Suspense } from "react";
import { Notice } from "../shared/Notice";
import type { Column } from "../shared/Table";
import { report, type Tool } from "./data";
import { type Entry, ranking } from "./rank";
import { type Listing, Split } from "./Split";
import { Method, methodOf, notesOf, ToolPage } from "./ToolPage";

const COLUMNS: Column<Tool>[] = [
  { title: "Method", width: 82, value: methodOf, render: (tool) => <Method of={tool} /> },
  {
    title: "Tool",
    width: 236,
    value: (tool) => tool.name,
    render: (tool) => <code className="whole">{tool.name}</code>,
  },
  { title: "Group", width: 90, value: (tool) => tool.group },
  { title: "Notes", width: 90, value: (tool) => notesOf(tool).join(", ") },
];

function entryOf(tool: Tool): Entry {
  const { name, title, path, group, action } = tool;
  const fixed = path.split("/").filter((step) => step && !step.startsWith("{"));
  const reads = action === "list" || action === "get" || tool.method === "GET";
  return {
    name,
    text: [name, title, methodOf(tool), path, group, ...notesOf(tool)].join(" "),
    subjects: [title, fixed.join(" ") || name, fixed.at(-1) ?? name],
    intent: reads ? "read" : action,
  };
}

const TOOLS: Listing<Tool> = {
  tab: "tools",
  noun: "tool",
  rows: report.tools,
  columns: COLUMNS,
  find: ranking(report.tools, entryOf),
  keyOf: (tool) => tool.name,
};

export function Tools({ item }: { item: string }) {
  return (
    <Split of={TOOLS} item={item}>
      {(tool) => (
        <Suspense fallback={<Notice kind="loading" title="Unpacking…" />}>
          <ToolPage key={tool.name} tool={tool} />
        </Suspense>
      )}
    </Split>
  );
}
