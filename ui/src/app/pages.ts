import type { App } from "@modelcontextprotocol/ext-apps";
import { useState } from "react";
import { getErrorMessage } from "react-error-boundary";
import { count, type Json } from "../shared/json";
import type { Row } from "./columns";
import { type Call, type Content, type Notes, read, type View } from "./result";

/** One reply that is a list. */
export interface Page {
  view: View;
  notes: Notes;
  items: Json[];
}

interface Pages {
  rows: Row[];
  last: Page;
  /** The call for the page after the rows. */
  next?: Call;
  /** What the pages so far lack. */
  shortfalls: string[];
  /** What came of the last try to load more. */
  news?: string;
  error?: string;
}

/** The rows of a list's pages so far, and a way to the next one if there is any. */
export function usePages(app: App, first: Page) {
  const [pages, setPages] = useState(() =>
    append({ rows: [], last: first, shortfalls: [] }, first),
  );
  const [isLoading, setLoading] = useState(false);
  const next = app.getHostCapabilities()?.serverTools && pages.next;
  const load = async (call: Call) => {
    if (isLoading) return;
    setLoading(true);
    try {
      setPages(turn(pages, read(await app.callServerTool(call))));
    } catch (error) {
      const reason = getErrorMessage(error);
      setPages({ ...pages, news: undefined, error: `The next page did not load: ${reason}` });
    }
    setLoading(false);
  };
  const { view, notes } = pages.last;
  const isStuck = !next && !pages.news?.startsWith(END) && (view.next || notes.more);
  const stuck = isStuck ? ["There may be more pages, which cannot be loaded here."] : [];
  const shortfalls = [...pages.shortfalls, ...stuck];
  return { ...pages, shortfalls, isLoading, loadMore: next ? () => load(next) : undefined };
}

const END = "There are no more";

/** Takes in the answer to `next`. It throws if that is no page. */
function turn(pages: Pages, answer: Content): Pages {
  if (answer.kind === "error") throw new Error(`${answer.message} ${answer.advice ?? ""}`.trim());
  if (answer.kind === "file") throw new Error("the reply is not a list");
  // Many APIs leave an empty list out.
  const page = { ...answer, items: answer.kind === "list" ? answer.items : [] };
  if (answer.kind === "text" && answer.text !== "null") throw new Error("the reply is not a list");
  const { rows, last } = pages;
  const fresh = last.view.restarts ? page.items.slice(rows.length) : page.items;
  const { more, cut } = page.notes;
  if (last.view.restarts && fresh.length === 0 && more && !cut) throw new Error(more);
  if (fresh.length > 0 && JSON.stringify(page.items) === JSON.stringify(last.items)) {
    const shortfalls = [...pages.shortfalls, "The API gave the same page again."];
    return { rows, last, shortfalls };
  }
  const all = append(pages, page, fresh);
  const isOver = fresh.length === 0 && !more && !cut;
  if (isOver) return { ...all, next: undefined, news: END };
  return { ...all, news: `Loaded ${count(fresh.length, "more item")}` };
}

function append(pages: Pages, page: Page, fresh = page.items): Pages {
  return {
    rows: [...pages.rows, ...fresh.map((item) => ({ item }))],
    last: page,
    // After a cut, the next page would skip what was cut.
    next: page.notes.cut ? undefined : page.view.next,
    shortfalls: [...new Set([...pages.shortfalls, ...shortfallsOf(page.notes)])],
  };
}

export function shortfallsOf({ cut, others }: Notes): string[] {
  return cut ? [`This is only a part. ${cut}.`, ...others] : others;
}
