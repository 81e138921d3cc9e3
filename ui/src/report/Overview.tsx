import { count } from "../shared/json";
import { report, type Service } from "./data";
import { Prose } from "./Prose";
import { href } from "./route";

const number = (value: number) => value.toLocaleString("en");

const MODES: Record<string, string> = {
  tools: "Lists every operation as a tool.",
  grouped: "Lists a few tools, each with an action to choose.",
  search: "Lists tools that find, describe and call the others.",
};

const DEFAULT_MODE = report.tools.length <= report.max_listed ? "tools" : "search";
const WORKFLOWS = report.tools.filter((tool) => tool.workflow);

export function Overview() {
  const dearest = Math.max(1, ...Object.values(report.modes).map(({ tokens }) => tokens));
  return (
    <div className="overview">
      <dl className="totals">
        {Object.entries(report.totals).map(([name, value]) => (
          <div key={name}>
            <dt className="muted">{name.replaceAll("_", " ")}</dt>
            <dd>{number(value)}</dd>
          </div>
        ))}
      </dl>
      <section className="stack">
        <h2>Tokens in each mode</h2>
        <p className="muted">
          An estimate of what the list of tools costs a model. With no <code>--mode</code>,{" "}
          <code>mcpgen serve</code> lists up to {report.max_listed} tools one by one, and offers a
          search beyond that.
        </p>
        <dl className="modes">
          {Object.entries(report.modes).map(([mode, { tools, tokens }]) => (
            <div key={mode}>
              <dt>
                <code>--mode {mode}</code>{" "}
                {mode === DEFAULT_MODE && <span className="badge">default</span>}
                <p className="muted">{MODES[mode]}</p>
              </dt>
              <dd className="bar" style={{ width: `${(100 * tokens) / dearest}%` }} />
              <dd>
                {number(tokens)} <span className="muted">in {count(tools, "tool")}</span>
              </dd>
            </div>
          ))}
        </dl>
      </section>
      {WORKFLOWS.length > 0 && (
        <section className="stack">
          <h2>Workflows</h2>
          <ul>
            {WORKFLOWS.map(({ name, title }) => (
              <li key={name}>
                <a href={href("tools", name)}>{name}</a>: {title}
              </li>
            ))}
          </ul>
        </section>
      )}
      <section className="stack">
        <h2>Services</h2>
        {report.services.map((service) => (
          <Setup key={service.name} of={service} />
        ))}
      </section>
    </div>
  );
}

/** Where a service's calls go, and what they need. */
function Setup({ of }: { of: Service }) {
  const tools = report.tools.filter((tool) => tool.service === of.name);
  const rules = Object.entries({
    Confirmed: tools.filter((tool) => tool.confirm).map((tool) => tool.name),
    Redacted: tools.flatMap((tool) => tool.redact ?? []),
    Hidden: tools.flatMap((tool) => tool.hide ?? []),
  }).filter(([, names]) => names.length > 0);
  return (
    <section aria-label={of.name}>
      <div className="row spread">
        <h3>
          <code>{of.name}</code> {of.title} <span className="muted">{of.version}</span>
        </h3>
        {of.is_old && <span className="badge warning">earlier run</span>}
        <span className="muted">{count(of.tools, "tool")}</span>
      </div>
      <dl className="detail">
        <div>
          <dt>Base URL</dt>
          <dd>{of.base_url ? <code>{of.base_url}</code> : "None is given."}</dd>
        </div>
        {of.env.map(({ name, purpose, secret }) => (
          <div key={name}>
            <dt>
              <code className="name">{name}</code>{" "}
              {secret && <small className="warning">secret</small>}
            </dt>
            <dd>
              <Prose text={purpose} />
            </dd>
          </div>
        ))}
        {of.credentials && (
          <div>
            <dt>Credentials</dt>
            <dd>
              <Prose text={of.credentials} />
            </dd>
          </div>
        )}
        {rules.map(([rule, names]) => (
          <div key={rule}>
            <dt>{rule}</dt>
            <dd>
              <code>{[...new Set(names)].join(", ")}</code>
            </dd>
          </div>
        ))}
      </dl>
    </section>
  );
}
