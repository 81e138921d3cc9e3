import type { App } from "@modelcontextprotocol/ext-apps";
import { useEffect, useMemo, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { Detail } from "../shared/Detail";
import { Filter, useFilter } from "../shared/Filter";
import { type Json, nameOf } from "../shared/json";
import { Notice } from "../shared/Notice";
import { Table } from "../shared/Table";
import { columnsOf, type Row, textOf } from "./columns";
import { type Page, usePages } from "./pages";
import { hints, type View } from "./result";
import { Shortfalls } from "./Shortfalls";

/** A list as a table, in which a row opens as a detail view. */
export function List({ app, page }: { app: App; page: Page }) {
  const { view } = page;
  const { rows, shortfalls, news, error, isLoading, loadMore } = usePages(app, page);
  const filtered = useFilter(rows, textOf);
  const columns = useMemo(() => columnsOf(view, rows.map(itemOf)), [view, rows]);
  const [opened, setOpened] = useState<Row>();
  const list = useRef<HTMLDivElement>(null);
  const focusTable = () => list.current?.querySelector("table")?.focus();
  const close = () => {
    flushSync(() => setOpened(undefined));
    focusTable();
  };
  // The button had the focus, and goes with the last page.
  const hadButton = useRef(false);
  useEffect(() => {
    if (hadButton.current && !loadMore) focusTable();
    hadButton.current = loadMore !== undefined;
  });

  return (
    <div className="layers">
      {opened && <Item item={opened.item} view={view} onClose={close} />}
      <div className="stack" ref={list} inert={opened !== undefined}>
        <Shortfalls of={shortfalls} />
        {rows.length === 0 ? (
          <Notice title="No items">The API returned an empty list.</Notice>
        ) : (
          <>
            <Filter of={filtered} noun="item" />
            <Table
              label={view.title}
              columns={columns}
              rows={filtered.rows}
              query={filtered.settled}
              onOpen={setOpened}
            />
          </>
        )}
        <div className="row">
          {loadMore && (
            <button type="button" className="button" aria-disabled={isLoading} onClick={loadMore}>
              {isLoading ? "Loading…" : "Load more"}
            </button>
          )}
          <output className={error ? "failed" : "muted"}>{error ?? news}</output>
        </div>
      </div>
    </div>
  );
}

const itemOf = (row: Row): Json => row.item;

function Item({ item, view, onClose }: { item: Json; view: View; onClose(): void }) {
  const back = useRef<HTMLButtonElement>(null);
  useEffect(() => back.current?.focus(), []);
  const name = nameOf(item) ?? "Item";
  return (
    <section
      className="stack"
      aria-label={name}
      onKeyDown={(event) => event.key === "Escape" && onClose()}
    >
      <div className="row">
        <button ref={back} type="button" className="button" onClick={onClose}>
          ← Back
        </button>
        <h2>{name}</h2>
      </div>
      <Detail value={item} hints={hints(view)} />
    </section>
  );
}
