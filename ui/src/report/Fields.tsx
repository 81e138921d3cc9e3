import { Disclosure } from "../shared/Detail";
import { count } from "../shared/json";
import type { Schema } from "./data";
import { Prose } from "./Prose";

const BOUNDS = {
  minimum: "≥ _",
  exclusiveMinimum: "> _",
  maximum: "≤ _",
  exclusiveMaximum: "< _",
  multipleOf: "a multiple of _",
  minLength: "length ≥ _",
  maxLength: "length ≤ _",
  pattern: "matches _",
  minItems: "items ≥ _",
  maxItems: "items ≤ _",
  uniqueItems: "no item twice",
  minProperties: "keys ≥ _",
  maxProperties: "keys ≤ _",
};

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
  const bounds = boundsOf(schema);
  return (
    <>
      <code className="muted">
        {typeOf(schema)}
        {schema.default !== undefined && ` = ${JSON.stringify(schema.default)}`}
        {bounds.length > 0 && ` · ${bounds.join(", ")}`}
      </code>
      <Prose text={schema.description} />
      {inner.description !== schema.description && <Prose text={inner.description} />}
      {parts > 0 && (
        <Disclosure summary={count(parts, inner.anyOf && !inner.properties ? "choice" : "field")}>
          <Fields of={inner} />
        </Disclosure>
      )}
    </>
  );
}

/** What each item of a list, or each value of a map, holds. */
function contentOf({
  items,
  prefixItems,
  properties,
  additionalProperties,
}: Schema): Schema | undefined {
  if (prefixItems || properties) return undefined;
  return items ?? (additionalProperties || undefined);
}

function innermost(schema: Schema): Schema {
  const content = contentOf(schema);
  return content ? innermost(content) : schema;
}

function boundsOf(schema: Schema): string[] {
  const content = contentOf(schema);
  const own = Object.entries(BOUNDS)
    .filter(([keyword]) => schema[keyword] !== undefined && schema[keyword] !== false)
    .map(([keyword, text]) => text.replace("_", () => String(schema[keyword])));
  return [...own, ...(content ? boundsOf(content) : []).map((bound) => `each: ${bound}`)];
}

type Part = [name: string, schema: Schema];

function partsOf(schema: Schema): Part[] {
  const { properties = {}, patternProperties = {}, additionalProperties: others } = schema;
  const numbered = (noun: string, all: Schema[] = []) =>
    all.map((part, at): Part => [`${noun} ${at + 1}${tagOf(part)}`, part]);
  return [
    ...Object.entries(properties),
    ...Object.entries(patternProperties).map(([keys, part]): Part => [`keys like ${keys}`, part]),
    ...(others ? [["any other key", others] as Part] : []),
    ...numbered("item", schema.prefixItems),
    ...numbered("choice", schema.anyOf),
    ...numbered("also", schema.allOf),
  ];
}

/** What tells a choice from the others: its title, a field's only value, or the fields that it requires. */
function tagOf({ "x-title": title, properties = {}, required = [] }: Schema): string {
  const fixed = Object.values(properties).find((field) => field.enum?.length === 1);
  const tag = title ?? fixed?.enum?.join() ?? required.slice(0, 3).join(", ");
  return tag && `: ${tag}`;
}

function typeOf(schema: Schema): string {
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(" | ");
  const content = contentOf(schema);
  if (content) return `${schema.items ? "array" : "map"} of ${typeOf(content)}`;
  const names = schema.type ? [schema.type].flat() : (schema.anyOf?.map(typeOf) ?? ["any"]);
  return [...new Set(names)].join(" | ") + (schema.format ? ` (${schema.format})` : "");
}
