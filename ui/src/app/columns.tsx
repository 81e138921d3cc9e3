import { field, isObject, type Json, nameOf, summary } from "../shared/json";
import type { Column } from "../shared/Table";
import type { View } from "./result";

/** An item with an identity of its own, since two items may be equal. */
export interface Row {
  item: Json;
}

const MOST_COLUMNS = 8;
const SAMPLE = 100;
const WORDY_KEYS = ["message", "subject", "summary", "text", "body", "description"];
const DATE = /^\d{4}-\d\d-\d\d/;

/** The schema's fields that the items fill, and then any others that they have. */
export function columnsOf(view: View, items: Json[]): Column<Row>[] {
  // The latest page may fill fields that the first did not.
  const sample = [...items.slice(0, SAMPLE), ...items.slice(SAMPLE).slice(-SAMPLE)];
  const known = new Map(view.fields.map((known) => [known.key, known]));
  const keys = new Set([...known.keys(), ...sample.filter(isObject).flatMap(Object.keys)]);
  const paths = [...keys].flatMap((key) => pathsAt(key, sample));
  const columns = paths.flatMap((path): Column<Row>[] => {
    const textAt = (item: Json) => summary(path.reduce<Json | undefined>(field, item));
    const [title, texts] = [path.join("."), sample.map(textAt)];
    if (!texts.some(Boolean)) return [];
    const value = ({ item }: Row) => textAt(item);
    const badge = (row: Row) => value(row) !== "" && <span className="badge">{value(row)}</span>;
    const schema = known.get(title);
    const render = schema?.enum ? badge : undefined;
    return [{ title, hint: schema?.description, width: widthOf([title, ...texts]), value, render }];
  });
  if (columns.length > 0) return columns.slice(0, MOST_COLUMNS);
  return [{ title: "value", width: 200, value: ({ item }) => summary(item) }];
}

/** A field is one column. One that holds an object with no name gives way to its words and date. */
function pathsAt(key: string, sample: Json[]): string[][] {
  const inner = sample.map((item) => field(item, key)).find(isObject);
  if (!inner || nameOf(inner) !== undefined) return [[key]];
  const words = WORDY_KEYS.find((name) => typeof field(inner, name) === "string");
  const telling = [words && [words], dateIn(inner, 2)].filter((path) => Array.isArray(path));
  return telling.length > 0 ? telling.map((path) => [key, ...path]) : [[key]];
}

function dateIn(value: Json, depth: number): string[] | undefined {
  if (typeof value === "string" && DATE.test(value)) return [];
  for (const [key, inner] of isObject(value) && depth > 0 ? Object.entries(value) : []) {
    const path = dateIn(inner, depth - 1);
    if (path) return [key, ...path];
  }
  return undefined;
}

/** Prose may lose its end. An id may not, since its end is what tells it from the others. */
function widthOf(texts: string[]): number {
  const isId = (text: string) => /^[\w.:+-]{1,40}$/.test(text);
  const width = (text: string) => (isId(text) ? 9 * text.length : Math.min(236, 7 * text.length));
  return 32 + Math.max(...texts.map(width));
}

/** Every value in a row, however deep, for the filter. */
export function textOf({ item }: Row): string {
  const leaves = (value: Json): string =>
    isObject(value) || Array.isArray(value)
      ? Object.values(value).map(leaves).join("\n")
      : summary(value);
  return leaves(item);
}
