import type { App } from "@modelcontextprotocol/ext-apps";
import { useEffect, useMemo, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { getErrorMessage } from "react-error-boundary";
import { Detail } from "../shared/Detail";
import { Filter, useFilter } from "../shared/Filter";
import { count, type Json, nameOf } from "../shared/json";
import { Notice } from "../shared/Notice";
import { Table } from "../shared/Table";
import { useToast } from "../shared/Toasts";
import { columnsOf, type Row, textOf } from "./columns";
import { hints, read, type View } from "./result";

interface Props {
  app: App;
  view: View;
  items: Json[];
}

/** A list as a table, in which a row opens as a detail view. */
export function List({ app, view, items }: Props) {
  const { rows, isLoading, loadMore } = usePages({ app, view, items });
  const filtered = useFilter(rows, textOf);
  const columns = useMemo(() => columnsOf(view, rows.map(itemOf)), [view, rows]);
  const [opened, setOpened] = useState<Row>();
  const list = useRef<HTMLDivElement>(null);
  const close = () => {
    flushSync(() => setOpened(undefined));
    list.current?.querySelector("table")?.focus();
  };

  return (
    <div className="layers">
      {opened && <Item item={opened.item} view={view} onClose={close} />}
      <div className="stack" ref={list} inert={opened !== undefined}>
        {rows.length === 0 ? (
          <Notice title="No items">The API returned an empty list.</Notice>
        ) : (
          <>
            <Filter of={filtered} noun="item" />
            <Table label={view.title} columns={columns} rows={filtered.rows} onOpen={setOpened} />
          </>
        )}
        {loadMore && (
          <button type="button" className="button" aria-disabled={isLoading} onClick={loadMore}>
            {isLoading ? "Loading…" : "Load more"}
          </button>
        )}
      </div>
    </div>
  );
}

const rowOf = (item: Json): Row => ({ item });
const itemOf = (row: Row): Json => row.item;

function usePages({ app, view, items }: Props) {
  const toast = useToast();
  const [{ rows, last }, setPages] = useState(() => ({ rows: items.map(rowOf), last: view }));
  const { next, restarts } = last;
  const [isLoading, setLoading] = useState(false);
  const loadMore = async () => {
    if (!next || isLoading) return;
    setLoading(true);
    try {
      const page = read(await app.callServerTool(next));
      if (page.kind === "error") throw new Error(page.message);
      if (page.kind !== "list") throw new Error("the reply is not a list");
      const all = [...(restarts ? [] : rows), ...page.items.map(rowOf)];
      setPages({ rows: all, last: page.view });
      const added = all.length - rows.length;
      toast({ text: added > 0 ? `Loaded ${count(added, "more item")}` : "There are no more" });
    } catch (error) {
      toast({ text: `The next page did not load: ${getErrorMessage(error)}`, isError: true });
    }
    setLoading(false);
  };
  const canLoad = next && app.getHostCapabilities()?.serverTools;
  return { rows, isLoading, loadMore: canLoad ? loadMore : undefined };
}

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
