import * as z from 'zod';
import { isRecord, jsonOf } from '../../base/json';
import type { ToolSpec } from '../../providers/provider';
import { Refusal } from '../../workspace/files/refusal';
import type { Assignment } from '../assignment';

export interface Tool {
  name: string;
  readonly spec: ToolSpec;
  /** Throws a `Refusal` if the arguments do not fit. */
  prepare(input: Record<string, unknown>): PreparedCall;
}

export interface PreparedCall {
  input: Record<string, unknown>;
  run(assignment: Assignment): Promise<string> | string;
}

/** The names that other agents' tools have taught models to use. */
const OTHER_NAMES: Record<string, string[]> = {
  path: ['file_path', 'filepath', 'file', 'filename', 'file_name', 'directory', 'dir', 'folder'],
  old_text: ['old_string', 'old_str', 'old'],
  new_text: ['new_string', 'new_str', 'new'],
  content: ['contents', 'text', 'file_text'],
  pattern: ['query', 'regex'],
  command: ['cmd'],
  from: ['source', 'old_path', 'path'],
  to: ['destination', 'new_path'],
};

export function tool<Shape extends z.ZodRawShape>(
  name: string,
  description: string,
  shape: Shape,
  run: (input: z.output<z.ZodObject<Shape>>, assignment: Assignment) => Promise<string> | string,
): Tool {
  // Built at first use, since many runs offer no tools.
  let built: Schemas<Shape> | undefined;
  return {
    name,
    get spec() {
      return { name, description, parameters: (built ??= schemasOf(shape)).parameters };
    },
    prepare(given) {
      const { schema, parameters } = (built ??= schemasOf(shape));
      const result = schema.safeParse(asMeant(given, parameters.properties), { error: wanted });
      if (result.success) return { input: result.data, run: (assignment) => run(result.data, assignment) };
      const faults = result.error.issues.slice(0, 3).map(({ path, message }) => `"${path.join('.')}" ${message}.`);
      throw new Refusal('invalid', `${faults.join(' ')} ${name} takes ${Object.keys(shape).join(', ')}.`);
    },
  };
}

interface Schemas<Shape extends z.ZodRawShape> {
  schema: z.ZodObject<Shape>;
  parameters: ToolSpec['parameters'] & { properties: Record<string, unknown> };
}

function schemasOf<Shape extends z.ZodRawShape>(shape: Shape): Schemas<Shape> {
  const schema = z.object(shape);
  const { type, properties = {}, required = [] } = z.toJSONSchema(schema, { io: 'input', override: withoutBounds });
  return { schema, parameters: { type, properties, required } };
}

/** Every request pays for the schema, and a whole number's bounds tell a model nothing. */
function withoutBounds({ jsonSchema }: { jsonSchema: Record<string, unknown> }): void {
  delete jsonSchema.minimum;
  delete jsonSchema.maximum;
}

function wanted(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code !== 'invalid_type') return undefined;
  return `must be given as ${/^[aeiou]/.test(issue.expected) ? 'an' : 'a'} ${issue.expected}`;
}

/** Takes a value under another name, a number or a list written as text, and a JSON file's content given as itself. */
function asMeant(sent: Record<string, unknown>, properties: Record<string, unknown>): Record<string, unknown> {
  // Optional, old_text is left out by small models. Required, it is left out by those that send a list.
  const given = Array.isArray(sent.edits) && sent.edits.length > 0 ? { old_text: '', new_text: '', ...sent } : sent;
  const entries = Object.entries(properties).map(([key, schema]) => {
    const value = [key, ...(OTHER_NAMES[key] ?? [])].map((name) => given[name]).find((one) => (one ?? null) !== null);
    const isText = isRecord(schema) && schema.type === 'string';
    if (!isText && typeof value === 'string')
      return [
        key,
        value ? (jsonOf(value.replace(/^(True|False)$/, (word) => word.toLowerCase())) ?? value) : undefined,
      ];
    const isJsonFile = key === 'content' && /\.(?:json[c5]?|ipynb)$|rc$/i.test(String(given.path));
    return [key, isJsonFile && typeof value === 'object' ? `${JSON.stringify(value, null, 2)}\n` : value];
  });
  return Object.fromEntries(entries) as Record<string, unknown>;
}
