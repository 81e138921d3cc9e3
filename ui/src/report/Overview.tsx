import { count } from "../shared/json";
import { report } from "./data";

const number = (value: number) => value.toLocaleString("en");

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
        <p className="muted">An estimate of what the list of tools costs a model.</p>
        <dl className="modes">
          {Object.entries(report.modes).map(([mode, { tools, tokens }]) => (
            <div key={mode}>
              <dt>
                <code>--mode {mode}</code>
              </dt>
              <dd className="bar" style={{ width: `${(100 * tokens) / dearest}%` }} />
              <dd>
                {number(tokens)} <span className="muted">in {count(tools, "tool")}</span>
              </dd>
            </div>
          ))}
        </dl>
      </section>
      <section className="stack">
        <h2>Services</h2>
        <dl className="detail">
          {report.services.map(({ name, title, version, tools }) => (
            <div key={name}>
              <dt>
                <code>{name}</code>
              </dt>
              <dd className="row spread">
                <span>
                  {title} <span className="muted">{version}</span>
                </span>
                <span className="muted">{count(tools, "tool")}</span>
              </dd>
            </div>
          ))}
        </dl>
      </section>
    </div>
  );
}
