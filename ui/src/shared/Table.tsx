import { useVirtualizer } from "@tanstack/react-virtual";
import {
  type KeyboardEvent,
  type ReactNode,
  useId,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from "react";
import { Notice } from "./Notice";

export interface Column<T> {
  title: string;
  hint?: string;
  /** In pixels. Columns grow in proportion where there is room, and scroll where there is none. */
  width: number;
  /** What the column sorts by, and what it shows unless it has `render`. */
  value(row: T): string | number;
  render?(row: T): ReactNode;
}

interface Props<T> {
  label: string;
  columns: Column<T>[];
  rows: T[];
  /** The row that is open beside the table. */
  current?: T;
  /** What the rows were filtered by. A new one starts at the top. */
  query: string;
  onOpen(row: T): void;
}

interface Order {
  /** By its title, since more rows may bring more columns. */
  column: string;
  direction: "ascending" | "descending";
}

const ROW_HEIGHT = 34;
const PAGE = 10;
const collator = new Intl.Collator("en", { numeric: true });

/** A table that draws only the rows in sight. Arrows move, Enter opens, and a heading sorts. */
export function Table<T>({ label, columns, rows: unsorted, current, query, onOpen }: Props<T>) {
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const [order, setOrder] = useState<Order>();
  const rows = useMemo(() => sorted(unsorted, columns, order), [unsorted, columns, order]);
  const [chosen, setChosen] = useState(current);
  const active = Math.max(0, chosen === undefined ? 0 : rows.indexOf(chosen));
  const virtual = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    initialOffset: Math.max(0, active - PAGE) * ROW_HEIGHT,
    // The heading takes one row's height, and stays over the rows.
    scrollMargin: ROW_HEIGHT,
    scrollPaddingStart: ROW_HEIGHT,
    overscan: PAGE,
  });
  const shown = useRef({ query, order });
  useLayoutEffect(() => {
    if (shown.current.query === query && shown.current.order === order) return;
    shown.current = { query, order };
    setChosen(undefined);
    scroller.current?.scrollTo({ top: 0 });
  }, [query, order]);
  // The scroller stays, or the virtualizer would keep an offset that a new one does not have.
  if (rows.length === 0) {
    return (
      <div ref={scroller}>
        <Notice title="Nothing matches">Try fewer words.</Notice>
      </div>
    );
  }

  const open = (row: T) => {
    setChosen(row);
    onOpen(row);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.target !== event.currentTarget) return;
    const to = destination(event.key, active, rows.length - 1);
    if (to === undefined && event.key !== "Enter") return;
    event.preventDefault();
    if (to === undefined) return open(rows[active] as T);
    setChosen(() => rows[to]);
    virtual.scrollToIndex(to);
  };
  const sortBy = (column: string) => {
    const wasAscending = order?.column === column && order.direction === "ascending";
    setOrder({ column, direction: wasAscending ? "descending" : "ascending" });
  };

  const drawn = virtual.getVirtualItems().map((item) => item.index);
  const above = drawn[0] ?? 0;
  const width = columns.reduce((sum, column) => sum + column.width, 0);
  return (
    <div className="table" ref={scroller}>
      <table
        // biome-ignore lint/a11y/noNoninteractiveElementToInteractiveRole: ARIA's own grid pattern
        role="grid"
        tabIndex={0}
        aria-label={label}
        aria-rowcount={rows.length + 1}
        aria-activedescendant={drawn.includes(active) ? `${id}-${active}` : undefined}
        style={{ minWidth: width }}
        onKeyDown={onKeyDown}
      >
        <thead>
          <tr aria-rowindex={1}>
            {columns.map((column) => (
              <th
                key={column.title}
                aria-sort={order?.column === column.title ? order.direction : undefined}
                style={{ width: `${(100 * column.width) / width}%` }}
              >
                <button type="button" title={column.hint} onClick={() => sortBy(column.title)}>
                  {column.title}
                </button>
              </th>
            ))}
          </tr>
        </thead>
        <Spacer rows={above} />
        <tbody>
          {drawn.map((at) => {
            const row = rows[at] as T;
            return (
              <tr
                key={at}
                id={`${id}-${at}`}
                aria-rowindex={at + 2}
                aria-selected={row === current}
                className={at === active ? "active" : undefined}
                style={{ height: ROW_HEIGHT }}
                onClick={() => open(row)}
              >
                {columns.map((column) => (
                  <td key={column.title} title={String(column.value(row))}>
                    {(column.render ?? column.value)(row)}
                  </td>
                ))}
              </tr>
            );
          })}
        </tbody>
        <Spacer rows={rows.length - above - drawn.length} />
      </table>
    </div>
  );
}

function Spacer({ rows }: { rows: number }) {
  return (
    <tbody aria-hidden="true">
      <tr style={{ height: rows * ROW_HEIGHT }} />
    </tbody>
  );
}

function destination(key: string, from: number, last: number): number | undefined {
  const steps = {
    ArrowDown: 1,
    ArrowUp: -1,
    PageDown: PAGE,
    PageUp: -PAGE,
    End: last,
    Home: -last,
  };
  const step = (steps as Record<string, number>)[key];
  return step === undefined ? undefined : Math.min(last, Math.max(0, from + step));
}

function sorted<T>(rows: T[], columns: Column<T>[], order?: Order): T[] {
  const column = columns.find(({ title }) => title === order?.column);
  if (!order || !column) return rows;
  const sign = order.direction === "ascending" ? 1 : -1;
  const texts = new Map(rows.map((row) => [row, String(column.value(row))]));
  const areNumbers = [...texts.values()].every((text) => !Number.isNaN(Number(text)));
  return rows.toSorted((first, second) => {
    const [a = "", b = ""] = [texts.get(first), texts.get(second)];
    // Digits that a float loses are left to the collator, which takes 10.05 for more than 10.5.
    return sign * ((areNumbers && Number(a) - Number(b)) || collator.compare(a, b));
  });
}
