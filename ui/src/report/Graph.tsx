import { useState } from "react";
import type { Column } from "../shared/Table";
import { type Edge, type Resource, report, toolsByName } from "./data";
import { ranking } from "./rank";
import { href } from "./route";
import { type Listing, Split } from "./Split";
import { Method } from "./ToolPage";

/** For each resource, its neighbours on one side, each with the edges that join them. */
type Side = Map<string, Map<string, Edge[]>>;

function side(near: "from" | "to", far: "from" | "to"): Side {
  const all: Side = new Map();
  for (const edge of report.edges) {
    const neighbours = all.get(edge[near]) ?? new Map<string, Edge[]>();
    neighbours.set(edge[far], [...(neighbours.get(edge[far]) ?? []), edge]);
    all.set(edge[near], neighbours);
  }
  return all;
}

const NEEDS = side("from", "to");
const NEEDED_BY = side("to", "from");
const degree = (of: Side) => (resource: Resource) => of.get(resource.id)?.size ?? 0;
const [needs, neededBy] = [degree(NEEDS), degree(NEEDED_BY)];

/** The best connected first, as those explain an API best. */
const RESOURCES = report.resources.toSorted(
  (a, b) => (needs(b) + 1) * (neededBy(b) + 1) - (needs(a) + 1) * (neededBy(a) + 1),
);

/** An id is a service and a path, of which the last step tells most. */
const lastStep = (id: string) => id.slice(id.lastIndexOf(".") + 1).replace(/@.*/, "");

function Name({ id }: Resource) {
  return (
    <span className="lines">
      <span>{lastStep(id)}</span>
      <small className="muted path">{id.slice(0, id.lastIndexOf("."))}</small>
    </span>
  );
}

const COLUMNS: Column<Resource>[] = [
  { title: "Resource", width: 164, value: (resource) => resource.id, render: Name },
  { title: "Needs", width: 64, value: needs },
  { title: "Needed by", width: 90, value: neededBy },
];

const BY_ID = new Map(RESOURCES.map((resource) => [resource.id, resource]));

const GRAPH: Listing<Resource> = {
  tab: "graph",
  noun: "resource",
  rows: RESOURCES,
  columns: COLUMNS,
  find: ranking(RESOURCES, ({ id }) => ({ name: id, text: id, subjects: [id, lastStep(id)] })),
  keyOf: (resource) => resource.id,
};

export function Graph({ item }: { item: string }) {
  return (
    <Split of={GRAPH} item={item}>
      {(resource) => <Neighbourhood key={resource.id} resource={resource} />}
    </Split>
  );
}

function Neighbourhood({ resource }: { resource: Resource }) {
  const tools = resource.tools.flatMap((name) => toolsByName.get(name) ?? []);
  const creation = report.creations[resource.id];
  return (
    <article className="stack">
      <h2>{resource.id}</h2>
      <p className="muted">
        Under each name is the argument that joins the two. Dashes mean that it is optional.
      </p>
      <div className="picture">
        <Fan title="Needs" neighbours={NEEDS.get(resource.id)} usual={creation?.usual} />
        <div className="node centre">
          <span>{lastStep(resource.id)}</span>
        </div>
        <Fan title="Needed by" neighbours={NEEDED_BY.get(resource.id)} isRight />
      </div>
      {creation && <Order steps={[...creation.order, [resource.id, true]]} />}
      <h3>Tools</h3>
      <ul className="links">
        {tools.map((tool) => (
          <li key={tool.name}>
            <Method of={tool} />
            <a href={href("tools", tool.name)}>{tool.name}</a>
          </li>
        ))}
      </ul>
    </article>
  );
}

/** What to make, or to look up, before what. */
function Order({ steps }: { steps: [id: string, isRequired: boolean][] }) {
  const [hasOptional, setOptional] = useState(steps.length <= PAGE);
  const optional = steps.filter(([, isRequired]) => !isRequired).length;
  const shown = steps.filter(([, isRequired]) => isRequired || hasOptional);
  return (
    <section className="stack order" aria-label="Order of creation">
      <div className="row">
        <h3>Order of creation</h3>
        {optional > 0 && (
          <label>
            <input
              type="checkbox"
              checked={hasOptional}
              onChange={() => setOptional(!hasOptional)}
            />{" "}
            with {optional} optional
          </label>
        )}
      </div>
      <ol>
        {shown.map(([id, isRequired]) => {
          const tool = BY_ID.get(id)?.actions.create;
          return (
            <li key={id}>
              <a href={href("graph", id)}>{lastStep(id)}</a>
              {!isRequired && <span className="muted"> (optional)</span>}:{" "}
              {tool ? (
                <a href={href("tools", tool)}>
                  <code>{tool}</code>
                </a>
              ) : (
                "no tool creates it"
              )}
            </li>
          );
        })}
      </ol>
    </section>
  );
}

const PAGE = 8;
const NODE_HEIGHT = 54;

interface FanProps {
  title: string;
  neighbours?: Map<string, Edge[]>;
  /** The neighbours that come first, after the required ones. */
  usual?: string[];
  isRight?: boolean;
}

/** The neighbours on one side, a page at a time, with a curve from each to the centre. */
function Fan({ title, neighbours = new Map(), usual = [], isRight }: FanProps) {
  const [start, setStart] = useState(0);
  const place = (id: string) => (usual.includes(id) ? usual.indexOf(id) : usual.length);
  const all = [...neighbours]
    .map(([id, edges]) => ({ id, edges, isRequired: edges.some((edge) => edge.required) }))
    .sort((a, b) => Number(b.isRequired) - Number(a.isRequired) || place(a.id) - place(b.id));
  const shown = all.slice(start, start + PAGE);
  const end = start + shown.length;
  const last = PAGE * Math.floor((all.length - 1) / PAGE);
  return (
    <section className={isRight ? "fan right" : "fan"} aria-label={title}>
      <div className="row">
        <h3>{title}</h3>
        {all.length > PAGE && (
          <span>
            <button
              type="button"
              aria-label="Previous"
              onClick={() => setStart(start > 0 ? start - PAGE : last)}
            >
              ‹
            </button>
            {start + 1}–{end} of {all.length}
            <button
              type="button"
              aria-label="Next"
              onClick={() => setStart(start < last ? end : 0)}
            >
              ›
            </button>
          </span>
        )}
      </div>
      <ul>
        {shown.length === 0 && <li className="muted">Nothing</li>}
        {shown.map(({ id, edges, isRequired }) => (
          <li key={id} style={{ height: NODE_HEIGHT }}>
            <a
              className={isRequired ? "node" : "node optional"}
              href={href("graph", id)}
              title={describe(id, edges)}
            >
              <span>{lastStep(id)}</span>
              <small className="muted">{edges.map((edge) => edge.via).join(", ")}</small>
            </a>
          </li>
        ))}
      </ul>
      <svg
        viewBox={`0 0 1 ${shown.length}`}
        height={shown.length * NODE_HEIGHT}
        preserveAspectRatio="none"
        aria-hidden="true"
      >
        {shown.map(({ id, isRequired }, at) => (
          <path
            key={id}
            d={`M0 ${at + 0.5} C0.6 ${at + 0.5} 0.4 ${shown.length / 2} 1 ${shown.length / 2}`}
            strokeDasharray={isRequired ? undefined : "4 4"}
          />
        ))}
      </svg>
    </section>
  );
}

function describe(id: string, edges: Edge[]): string {
  const line = ({ kind, via, required }: Edge) => `${kind}: ${via}${required ? " (required)" : ""}`;
  return [id, ...edges.map(line)].join("\n");
}
