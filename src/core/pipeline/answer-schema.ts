import { isRecord } from '../base/json';
import { type Issue, type Path, quote } from '../base/shape';
import { didYouMean, oneLine } from '../base/text';

const MAX_ERRORS = 20;

/** The ways in which an answer misses a step's `schema`, worded for the model that gave it. */
export async function schemaErrors(schema: Record<string, unknown>, value: unknown): Promise<string[]> {
  const { Validator } = await import('@cfworker/json-schema');
  // The validator marks the schema that it is given, and looks keys up with `in`, which would find "constructor".
  const { errors } = new Validator(structuredClone(schema), '2020-12', false).validate(withoutPrototypes(value));
  const lines = errors
    .filter(({ keyword }) => !SUMMARIES.has(keyword))
    .map(({ keyword, instanceLocation, error }) => {
      const where = decodeURI(instanceLocation.slice(1)) || 'The answer';
      return oneLine(`${where}: ${keyword === 'false' ? 'This is not allowed here.' : error}`, 300);
    });
  return [...new Set(lines)].slice(0, MAX_ERRORS);
}

/** Errors that only announce those of a part. */
const SUMMARIES = new Set([
  'properties',
  'patternProperties',
  'additionalProperties',
  'items',
  'prefixItems',
  '$ref',
  'allOf',
]);

function withoutPrototypes(value: unknown): unknown {
  return JSON.parse(JSON.stringify(value) ?? 'null', (_, item: unknown) =>
    isRecord(item) ? (Object.setPrototypeOf(item, null) as unknown) : item,
  );
}

/** Mistakes in a JSON Schema itself, which would otherwise pass every answer or none. */
export function schemaIssues(schema: unknown, path: Path, root: unknown = schema): Issue[] {
  if (typeof schema === 'boolean') return [];
  if (!isRecord(schema)) return [{ path, message: 'A schema is a set of keys and values, such as { type: string }.' }];
  return Object.entries(schema).flatMap(([keyword, value]): Issue[] => {
    const here = [...path, keyword];
    const wrong = (need: string): Issue[] => [
      { path: here, message: `In a schema, ${quote(keyword)} must be ${need}` },
    ];
    const parts = (): Issue[] =>
      Object.entries(value as object).flatMap(([key, part]) =>
        schemaIssues(part, [...here, Array.isArray(value) ? Number(key) : key], root),
      );
    switch (KEYWORDS.get(keyword)) {
      case 'type': {
        const unknown = [value].flat().filter((type) => !TYPES.includes(type as string));
        if (unknown.includes(null)) return wrong('text: write "null" in quotes.');
        return unknown.length > 0 ? wrong(`one of ${TYPES.join(', ')}.${didYouMean(String(unknown[0]), TYPES)}`) : [];
      }
      case 'schema':
        return keyword === 'items' && Array.isArray(value) ? parts() : schemaIssues(value, here, root);
      case 'schemas':
        return Array.isArray(value) ? parts() : wrong('a list of schemas.');
      case 'named schemas':
        if (!isRecord(value)) return wrong('a set of names, each with a schema.');
        return keyword !== 'patternProperties' || Object.keys(value).every(isPattern)
          ? parts()
          : wrong('keyed by regular expressions.');
      case 'list':
        return Array.isArray(value) ? [] : wrong('a list, such as [a, b].');
      case 'number':
        return typeof value === 'number' ? [] : wrong('a number.');
      case 'pattern':
        return isPattern(value) ? [] : wrong('a regular expression.');
      case 'reference':
        return isReference(value, schema, root)
          ? []
          : wrong('the path of another part of this schema, such as "#/$defs/item".');
      case 'anything':
        return [];
      case undefined: {
        const help = keyword.startsWith('x-')
          ? undefined
          : didYouMean(keyword.slice(0, 60), [...KEYWORDS.keys()]) || ' The fields of an answer go under "properties".';
        return help
          ? [{ path: here, atKey: true, message: `${quote(keyword)} is not a JSON Schema keyword.${help}` }]
          : [];
      }
    }
  });
}

const TYPES = ['object', 'array', 'string', 'number', 'integer', 'boolean', 'null'];

const TAKES = {
  type: 'type',
  schema:
    'items additionalItems unevaluatedItems contains additionalProperties unevaluatedProperties propertyNames not if then else',
  schemas: 'allOf anyOf oneOf prefixItems',
  'named schemas': 'properties patternProperties dependentSchemas $defs definitions',
  list: 'required enum',
  number:
    'minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength minItems maxItems minContains maxContains minProperties maxProperties',
  pattern: 'pattern',
  reference: '$ref',
  anything:
    'const format uniqueItems dependentRequired dependencies title description default examples example deprecated readOnly writeOnly contentEncoding contentMediaType $schema $id $comment',
};

const KEYWORDS = new Map(
  Object.entries(TAKES).flatMap(([takes, names]) =>
    names.split(' ').map((name) => [name, takes as keyof typeof TAKES] as const),
  ),
);

function isPattern(value: unknown): boolean {
  try {
    return typeof value === 'string' && Boolean(new RegExp(value, 'u'));
  } catch {
    return false;
  }
}

/** A reference has to lead somewhere, and not round in a circle of references. */
function isReference(value: unknown, from: object, root: unknown, seen = new Set<unknown>([from])): boolean {
  if (typeof value !== 'string' || !/^#(?:\/|$)/.test(value)) return false;
  const keys = value
    .split('/')
    .slice(1)
    .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
  const target = keys.reduce(
    (part, key) => (Object.hasOwn(Object(part) as object, key) ? (part as Record<string, unknown>)[key] : undefined),
    root,
  );
  if (!isRecord(target)) return typeof target === 'boolean';
  if (seen.has(target) || seen.size > 64) return false;
  return target.$ref === undefined || isReference(target.$ref, target, root, seen.add(target));
}
