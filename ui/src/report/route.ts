// The place in the report is in the URL's fragment, so it can be linked to and gone back from.

import { useSyncExternalStore } from "react";

export type Tab = "overview" | "tools" | "graph" | "diagnostics";

export function href(tab: Tab, item = ""): string {
  return `#${new URLSearchParams({ [tab]: item })}`.replace(/=$/, "");
}

export function useRoute(): { tab: string; item: string } {
  const hash = useSyncExternalStore(subscribe, () => location.hash);
  const [[tab, item] = ["overview", ""]] = new URLSearchParams(hash.slice(1));
  return { tab, item };
}

function subscribe(onChange: () => void): () => void {
  addEventListener("hashchange", onChange);
  return () => removeEventListener("hashchange", onChange);
}
