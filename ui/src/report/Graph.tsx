import { useState } from "react";
import type { Column } from "../shared/Table";
import { type Edge, type Resource, report } from "./data";
import { go, href } from "./route";
import { Split } from "./Split";
import { Method, toolsByName } from "./Tools";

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
    <>
      {lastStep(id)} <small className="muted">{id.slice(0, id.lastIndexOf("."))}</small>
    </>
  );
}

const COLUMNS: Column<Resource>[] = [
  { title: "Resource", width: 164, value: (resource) => resource.id, render: Name },
  { title: "Needs", width: 64, value: needs },
  { title: "Needed by", width: 90, value: neededBy },
];

const textOf = (resource: Resource) => `${resource.service} ${resource.id}`;

export function Graph({ item }: { item: string }) {
  return (
    <Split
      noun="resource"
      rows={RESOURCES}
      columns={COLUMNS}
      textOf={textOf}
      current={RESOURCES.find(({ id }) => id === item)}
      onOpen={(resource) => go("graph", resource.id)}
    >
      {(resource) => <Neighbourhood key={resource.id} resource={resource} />}
    </Split>
  );
}

function Neighbourhood({ resource }: { resource: Resource }) {
  const tools = resource.tools.flatMap((name) => toolsByName.get(name) ?? []);
  return (
    <article className="stack">
      <h2>{resource.id}</h2>
      <p className="muted">
        Under each name is the argument that joins the two. Dashes mean that it is optional.
      </p>
      <div className="picture">
        <Fan title="Needs" neighbours={NEEDS.get(resource.id)} />
        <div className="node centre">
          <span>{lastStep(resource.id)}</span>
        </div>
        <Fan title="Needed by" neighbours={NEEDED_BY.get(resource.id)} isRight />
      </div>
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

const PAGE = 8;
const NODE_HEIGHT = 54;

interface FanProps {
  title: string;
  neighbours?: Map<string, Edge[]>;
  isRight?: boolean;
}

/** The neighbours on one side, a page at a time, with a curve from each to the centre. */
function Fan({ title, neighbours = new Map(), isRight }: FanProps) {
  const [start, setStart] = useState(0);
  const all = [...neighbours]
    .map(([id, edges]) => ({ id, edges, isRequired: edges.some((edge) => edge.required) }))
    .sort((a, b) => Number(b.isRequired) - Number(a.isRequired));
  const shown = all.slice(start, start + PAGE);
  const end = start + shown.length;
  return (
    <section className={isRight ? "fan right" : "fan"} aria-label={title}>
      <div className="row">
        <h3>{title}</h3>
        {all.length > PAGE && (
          <button type="button" onClick={() => setStart(end < all.length ? end : 0)}>
            {start + 1}–{end} of {all.length} ›
          </button>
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
