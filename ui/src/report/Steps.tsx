import { type Outcome, toolsByName, type Workflow } from "./data";
import { href } from "./route";

/** The steps of a workflow. */
export function Steps({ of: { depends_on, steps } }: { of: Workflow }) {
  return (
    <>
      <h3>Steps</h3>
      {depends_on.map((name) => (
        <p key={name}>
          First it runs <Called name={name} />.
        </p>
      ))}
      <ol>
        {steps.map(({ id, tool, on_success, on_failure }) => (
          <li key={id}>
            {id}: <Called name={tool} />
            <Outcomes when="On success" all={on_success} />
            <Outcomes when="On failure" all={on_failure} />
          </li>
        ))}
      </ol>
    </>
  );
}

function Called({ name }: { name: string }) {
  if (toolsByName.has(name)) return <a href={href("tools", name)}>{name}</a>;
  return `${name} (only workflows may call it)`;
}

function Outcomes({ when, all }: { when: string; all: Outcome[] }) {
  const describe = ({ effect, criteria }: Outcome) => {
    const tests = criteria.map(({ context, condition }) =>
      context ? `${context} matches ${condition}` : condition,
    );
    return tests.length > 0 ? `${effect} if ${tests.join(" and ")}` : effect;
  };
  if (all.length === 0) return null;
  return (
    <p className="muted">
      {when}: {all.map(describe).join("; else ")}
    </p>
  );
}
