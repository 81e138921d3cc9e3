import { Detail } from "../shared/Detail";
import { containing } from "../shared/Filter";
import type { Column } from "../shared/Table";
import { type Diagnostic, report } from "./data";
import { type Listing, Split } from "./Split";

const ERRORS_FIRST = report.diagnostics.toSorted((a, b) => a.severity.localeCompare(b.severity));

const NUMBERS = new Map(ERRORS_FIRST.map((diagnostic, at) => [diagnostic, String(at)]));

const COLUMNS: Column<Diagnostic>[] = [
  {
    title: "Severity",
    width: 90,
    value: ({ severity }) => severity,
    render: ({ severity }) => <span className={`badge ${severity}`}>{severity}</span>,
  },
  { title: "Code", width: 120, value: ({ code }) => code },
  {
    title: "Place",
    width: 150,
    value: ({ file, line }) => `${file}:${line}`,
    render: ({ file, line }) => (
      <span className="lines">
        <code>{file.split("/").at(-1)}</code>
        <small className="muted">line {line}</small>
      </span>
    ),
  },
  { title: "Message", width: 160, value: ({ message }) => message },
];

const DIAGNOSTICS: Listing<Diagnostic> = {
  tab: "diagnostics",
  noun: "diagnostic",
  rows: ERRORS_FIRST,
  columns: COLUMNS,
  find: containing(ERRORS_FIRST, (it) => `${it.file}:${it.line} ${Object.values(it).join(" ")}`),
  keyOf: (diagnostic) => NUMBERS.get(diagnostic) ?? "",
};

export function Diagnostics({ item }: { item: string }) {
  return (
    <Split of={DIAGNOSTICS} item={item}>
      {({ code, message, file, line, column, pointer, help }) => (
        <article className="stack">
          <h2>{code}</h2>
          <Detail value={{ message, place: `${file}:${line}:${column}`, pointer, help }} />
        </article>
      )}
    </Split>
  );
}
