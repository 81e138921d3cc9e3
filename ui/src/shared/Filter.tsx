import { useDeferredValue, useEffect, useMemo, useRef, useState } from "react";
import { count } from "./json";

export interface Filtered<T> {
  query: string;
  setQuery(query: string): void;
  /** The query that `rows` answer, which may lag behind the keys. */
  settled: string;
  rows: T[];
  total: number;
}

/** The rows whose text holds every word of the query. `textOf` must not change between renders. */
export function useFilter<T>(all: T[], textOf: (row: T) => string): Filtered<T> {
  const [query, setQuery] = useState("");
  const settled = useDeferredValue(query);
  const texts = useMemo(() => all.map((row) => textOf(row).toLowerCase()), [all, textOf]);
  const rows = useMemo(() => {
    const words = settled.toLowerCase().split(/\s+/);
    return all.filter((_, at) => words.every((word) => texts[at]?.includes(word)));
  }, [all, texts, settled]);
  return { query, setQuery, settled, rows, total: all.length };
}

/** The search box of a table. `/` moves the focus to it. */
export function Filter<T>({ of, noun }: { of: Filtered<T>; noun: string }) {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const focus = (event: KeyboardEvent) => {
      if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
      event.preventDefault();
      input.current?.focus();
    };
    document.addEventListener("keydown", focus);
    return () => document.removeEventListener("keydown", focus);
  }, []);

  return (
    <div className="filter">
      <input
        ref={input}
        type="search"
        aria-label={`Filter ${noun}s`}
        aria-keyshortcuts="/"
        placeholder={`Filter ${noun}s  ( / )`}
        value={of.query}
        onChange={(event) => of.setQuery(event.target.value)}
      />
      <output className="muted">
        {of.rows.length < of.total && `${of.rows.length.toLocaleString("en")} of `}
        {count(of.total, noun)}
      </output>
    </div>
  );
}
