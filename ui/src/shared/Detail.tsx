import { type ReactNode, useState } from "react";
import { count, isObject, type Json, NAMING_KEYS, summary } from "./json";

const BATCH = 200;

/** An object or an array as names and values. `hints` describes the fields, the most telling first. */
export function Detail({ value, hints }: { value: Json; hints?: Map<string, string> }) {
  const [shown, setShown] = useState(BATCH);
  if (!isObject(value) && !Array.isArray(value)) return <Value value={value} />;
  const order = hints ? [...NAMING_KEYS, ...hints.keys()] : [];
  const place = (key: string) => (order.includes(key) ? order.indexOf(key) : order.length);
  const entries = Object.entries(value).sort(([a], [b]) => place(a) - place(b));
  return (
    <>
      <dl className="detail">
        {entries.slice(0, shown).map(([key, inner]) => (
          <div key={key}>
            <dt title={hints?.get(key)}>{key}</dt>
            <dd>
              <Value value={inner} />
            </dd>
          </div>
        ))}
      </dl>
      {shown < entries.length && (
        <button type="button" className="button" onClick={() => setShown(shown + BATCH)}>
          Show more of {entries.length.toLocaleString("en")}
        </button>
      )}
    </>
  );
}

function Value({ value }: { value: Json }) {
  if (value === null) return <span className="muted">null</span>;
  if (typeof value === "object" ? isEmpty(value) : value === "") {
    return <span className="muted">empty</span>;
  }
  if (typeof value === "string") return <span className="prose">{value}</span>;
  if (!isObject(value) && !Array.isArray(value)) return <code>{String(value)}</code>;
  return (
    <Disclosure summary={Array.isArray(value) ? count(value.length, "item") : summary(value)}>
      <Detail value={value} />
    </Disclosure>
  );
}

function isEmpty(value: object): boolean {
  return Object.keys(value).length === 0;
}

/** Content that is drawn only once it is opened. */
export function Disclosure({ summary, children }: { summary: ReactNode; children: ReactNode }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{summary}</summary>
      {isOpen && children}
    </details>
  );
}
