// report.html: the totals, tools, graph and diagnostics of one run.

import { count } from "../shared/json";
import { mount } from "../shared/mount";
import { Boundary } from "../shared/Notice";
import { Diagnostics } from "./Diagnostics";
import { report } from "./data";
import { Graph } from "./Graph";
import { Overview } from "./Overview";
import { href, useRoute } from "./route";
import { Tools } from "./Tools";

const TABS = [
  { tab: "overview", title: "Overview", Content: Overview, size: undefined },
  { tab: "tools", title: "Tools", Content: Tools, size: report.tools.length },
  { tab: "graph", title: "Graph", Content: Graph, size: report.resources.length },
  {
    tab: "diagnostics",
    title: "Diagnostics",
    Content: Diagnostics,
    size: report.diagnostics.length,
  },
] as const;

const [first, ...others] = report.services;
const TITLE = (first?.title || "Report") + (others.length > 0 ? ` and ${others.length} more` : "");

/** On every tab, so that nobody takes what a failed run left for the current tools. */
function Caveat() {
  const errors = report.totals.errors ?? 0;
  const old = report.services.filter((service) => service.is_old).map(({ name }) => name);
  if (errors === 0 && old.length === 0) return null;
  return (
    <p className="caveat" role="alert">
      {errors > 0 && (
        <a href={href("diagnostics")}>The last run failed with {count(errors, "error")}.</a>
      )}{" "}
      {old.length > 0 &&
        `The tools of ${old.join(", ")} are from an earlier run, and may be out of date.`}
    </p>
  );
}

function Page() {
  const route = useRoute();
  const open = TABS.find(({ tab }) => tab === route.tab) ?? TABS[0];
  return (
    <div className="page">
      <header className="row spread">
        <h1>
          <span className="muted">mcpgen / </span>
          {TITLE}
        </h1>
        <nav>
          {TABS.map(({ tab, title, size }) => (
            <a key={tab} href={href(tab)} aria-current={tab === open.tab ? "page" : undefined}>
              {title} <small>{size?.toLocaleString("en")}</small>
            </a>
          ))}
        </nav>
        <Caveat />
      </header>
      <main>
        <Boundary subject={open}>
          <open.Content item={route.item} />
        </Boundary>
      </main>
    </div>
  );
}

document.title = `${TITLE} · mcpgen`;
mount(<Page />);
