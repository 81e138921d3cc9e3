import { Detail } from "../shared/Detail";
import type { Column } from "../shared/Table";
import { type Diagnostic, report } from "./data";
import { go } from "./route";
import { Split } from "./Split";

const ERRORS_FIRST = report.diagnostics.toSorted((a, b) => a.severity.localeCompare(b.severity));

const COLUMNS: Column<Diagnostic>[] = [
  {
    title: "Severity",
    width: 90,
    value: ({ severity }) => severity,
    render: ({ severity }) => <span className={`badge ${severity}`}>{severity}</span>,
  },
  { title: "Code", width: 140, value: ({ code }) => code },
  { title: "Message", width: 300, value: ({ message }) => message },
];

const textOf = (diagnostic: Diagnostic) => Object.values(diagnostic).join(" ");

export function Diagnostics({ item }: { item: string }) {
  return (
    <Split
      noun="diagnostic"
      rows={ERRORS_FIRST}
      columns={COLUMNS}
      textOf={textOf}
      current={ERRORS_FIRST[Number.parseInt(item, 10)]}
      onOpen={(diagnostic) => go("diagnostics", String(ERRORS_FIRST.indexOf(diagnostic)))}
    >
      {({ code, message, file, line, column, pointer, help }) => (
        <article className="stack">
          <h2>{code}</h2>
          <Detail value={{ message, place: `${file}:${line}:${column}`, pointer, help }} />
        </article>
      )}
    </Split>
  );
}
