import { Disclosure } from "../shared/Detail";
import { count } from "../shared/json";
import type { Schema } from "./data";

/** The properties and the choices of a schema, each of which opens to show its own. */
export function Fields({ of }: { of: Schema }) {
  const parts = partsOf(of);
  if (parts.length === 0) return <p className="muted">None.</p>;
  return (
    <dl className="detail">
      {parts.map(([name, schema]) => (
        <div key={name}>
          <dt>
            <code className="name">{name}</code>
            {of.required?.includes(name) && <small className="warning"> required</small>}
          </dt>
          <dd>
            <Field schema={schema} />
          </dd>
        </div>
      ))}
    </dl>
  );
}

function Field({ schema }: { schema: Schema }) {
  const inner = innermost(schema);
  const parts = partsOf(inner).length;
  return (
    <>
      <code className="muted">
        {typeOf(schema)}
        {schema.default !== undefined && ` = ${JSON.stringify(schema.default)}`}
      </code>
      <p className="prose">{schema.description}</p>
      {parts > 0 && (
        <Disclosure summary={count(parts, inner.properties ? "field" : "choice")}>
          <Fields of={inner} />
        </Disclosure>
      )}
    </>
  );
}

function innermost(schema: Schema): Schema {
  return schema.items ? innermost(schema.items) : schema;
}

function partsOf({ properties = {}, anyOf = [] }: Schema): [string, Schema][] {
  const choices = anyOf.map((choice, at): [string, Schema] => [`choice ${at + 1}`, choice]);
  return [...Object.entries(properties), ...choices];
}

function typeOf(schema: Schema): string {
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(" | ");
  if (schema.items) return `array of ${typeOf(schema.items)}`;
  const names = schema.type ? [schema.type].flat() : (schema.anyOf?.map(typeOf) ?? ["any"]);
  return [...new Set(names)].join(" | ") + (schema.format ? ` (${schema.format})` : "");
}
