import type { ReactNode } from "react";
import { Filter, useFilter } from "../shared/Filter";
import { Boundary, Notice } from "../shared/Notice";
import { type Column, Table } from "../shared/Table";

interface Props<T> {
  noun: string;
  rows: T[];
  columns: Column<T>[];
  textOf(row: T): string;
  current?: T;
  onOpen(row: T): void;
  children(row: T): ReactNode;
}

/** A table to search, with one of its rows shown in full beside it. */
export function Split<T>({ noun, rows, columns, textOf, current, onOpen, children }: Props<T>) {
  const filtered = useFilter(rows, textOf);
  const shown = current ?? filtered.rows[0] ?? rows[0];
  if (shown === undefined) return <Notice title={`No ${noun}s`} />;
  return (
    <div className={`split ${noun}s`}>
      <div className="stack">
        <Filter of={filtered} noun={noun} />
        <Table
          query={filtered.settled}
          label={`All ${noun}s`}
          columns={columns}
          rows={filtered.rows}
          current={shown}
          onOpen={onOpen}
        />
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so keys must reach it */}
      <section className="pane" aria-label={`The open ${noun}`} tabIndex={0}>
        <Boundary subject={shown}>{children(shown)}</Boundary>
      </section>
    </div>
  );
}
