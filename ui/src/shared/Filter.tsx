import {
  type KeyboardEventHandler,
  useDeferredValue,
  useEffect,
  useMemo,
  useRef,
  useState,
} from "react";
import { count } from "./json";

export interface Filtered<T> {
  query: string;
  setQuery(query: string): void;
  /** The query that `rows` answer, which may lag behind the keys. */
  settled: string;
  rows: T[];
  total: number;
}

/** Gives the rows that answer a query. */
export type Finder<T> = (query: string) => T[];

/** Finds the rows whose text holds every word of the query. */
export function containing<T>(all: T[], textOf: (row: T) => string): Finder<T> {
  const texts = all.map((row) => textOf(row).toLowerCase());
  return (query) => {
    const words = query.toLowerCase().split(/\s+/);
    return all.filter((_, at) => words.every((word) => texts[at]?.includes(word)));
  };
}

/** `find` must not change between renders. */
export function useFinder<T>(all: T[], find: Finder<T>): Filtered<T> {
  const [query, setQuery] = useState("");
  const settled = useDeferredValue(query);
  const rows = useMemo(() => (settled.trim() ? find(settled) : all), [all, find, settled]);
  return { query, setQuery, settled, rows, total: all.length };
}

/** `textOf` must not change between renders. */
export function useFilter<T>(all: T[], textOf: (row: T) => string): Filtered<T> {
  const find = useMemo(() => containing(all, textOf), [all, textOf]);
  return useFinder(all, find);
}

interface Props<T> {
  of: Filtered<T>;
  noun: string;
  onKeyDown?: KeyboardEventHandler;
}

/** The search box of a table. `/` moves the focus to it. */
export function Filter<T>({ of, noun, onKeyDown }: Props<T>) {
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
        onKeyDown={onKeyDown}
        onChange={(event) => of.setQuery(event.target.value)}
      />
      <output className="muted">
        {of.rows.length < of.total && `${of.rows.length.toLocaleString("en")} of `}
        {count(of.total, noun)}
      </output>
    </div>
  );
}
