import { type KeyboardEvent, type ReactNode, useEffect, useRef } from "react";
import { Filter, type Finder, useFinder } from "../shared/Filter";
import { Boundary, Notice } from "../shared/Notice";
import { type Column, Table } from "../shared/Table";
import { href, type Tab } from "./route";

/** The rows of one tab. */
export interface Listing<T> {
  tab: Tab;
  noun: string;
  rows: T[];
  columns: Column<T>[];
  find: Finder<T>;
  /** What stands for a row in the URL. */
  keyOf(row: T): string;
}

interface Props<T> {
  of: Listing<T>;
  item: string;
  children(row: T): ReactNode;
}

/** A table to search, with the row that the URL names shown in full beside it. */
export function Split<T>({ of, item, children }: Props<T>) {
  const { tab, noun, rows, columns, find, keyOf } = of;
  const filtered = useFinder(rows, find);
  const list = useRef<HTMLDivElement>(null);
  const pane = useRef<HTMLElement>(null);
  useEffect(() => {
    const best = filtered.settled.trim() ? filtered.rows[0] : undefined;
    // Typing leaves no trail in the history.
    if (best !== undefined) location.replace(href(tab, keyOf(best)));
  }, [filtered.settled, filtered.rows, tab, keyOf]);
  if (rows.length === 0 && !item) return <Notice title={`No ${noun}s`} />;

  const shown = item ? rows.find((row) => keyOf(row) === item) : rows[0];
  const open = (row: T) => location.assign(href(tab, keyOf(row)));
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.nativeEvent.isComposing) return;
    if (event.key === "ArrowDown") {
      event.preventDefault();
      list.current?.querySelector("table")?.focus({ preventScroll: true });
    } else if (event.key === "Enter" && filtered.rows[0] !== undefined) {
      open(filtered.rows[0]);
      pane.current?.focus();
    }
  };
  return (
    <div className={`split ${noun}s`}>
      <div className="stack" ref={list}>
        <Filter of={filtered} noun={noun} onKeyDown={onKeyDown} />
        <Table
          label={`All ${noun}s`}
          columns={columns}
          rows={filtered.rows}
          query={filtered.settled}
          current={shown}
          onOpen={open}
        />
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so keys must reach it */}
      <section className="pane" aria-label={`The open ${noun}`} tabIndex={0} ref={pane}>
        {shown === undefined ? (
          <Notice kind="error" title={`This report has no ${noun} “${item}”`}>
            It may have been renamed, filtered out or removed since the link was made.
          </Notice>
        ) : (
          <Boundary subject={shown}>{children(shown)}</Boundary>
        )}
      </section>
    </div>
  );
}
