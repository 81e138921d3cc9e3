import { field, isObject, type Json, summary } from "../shared/json";
import type { Column } from "../shared/Table";
import type { View } from "./result";

/** An item with an identity of its own, since two items may be equal. */
export interface Row {
  item: Json;
}

const MOST_COLUMNS = 8;
const SAMPLE = 100;

/** The schema's fields that the items fill, and then any others that they have. */
export function columnsOf(view: View, items: Json[]): Column<Row>[] {
  const sample = items.slice(0, SAMPLE);
  const known = new Map(view.fields.map((known) => [known.key, known]));
  const keys = new Set([...known.keys(), ...sample.filter(isObject).flatMap(Object.keys)]);
  const columns = [...keys].flatMap((key): Column<Row>[] => {
    const longest = Math.max(0, ...sample.map((item) => summary(field(item, key)).length));
    if (longest === 0) return [];
    const value = ({ item }: Row) => cell(field(item, key));
    const badge = (row: Row) => value(row) !== "" && <span className="badge">{value(row)}</span>;
    const width = Math.min(260, 44 + 7 * Math.max(longest, key.length));
    const schema = known.get(key);
    const render = schema?.enum ? badge : undefined;
    return [{ title: key, hint: schema?.description, width, value, render }];
  });
  if (columns.length > 0) return columns.slice(0, MOST_COLUMNS);
  return [{ title: "value", width: 200, value: ({ item }) => cell(item) }];
}

function cell(value: Json | undefined): string | number {
  return typeof value === "number" ? value : summary(value);
}

/** Every value in a row, however deep, for the filter. */
export function textOf({ item }: Row): string {
  const leaves = (value: Json): string =>
    isObject(value) || Array.isArray(value)
      ? Object.values(value).map(leaves).join("\n")
      : summary(value);
  return leaves(item);
}
