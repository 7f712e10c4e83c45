// The pieces of zod that pipeline files and the configuration share, with messages that say what to write instead.
import * as z from 'zod';
import { SetUpError, type Topic } from './set-up-error';
import { isRecord, withoutEmpty } from './json';
import { didYouMean, oneLine } from './text';
import { MAX_PROBLEMS } from './user-file';

export type Path = (string | number)[];

export interface Issue {
  path: Path;
  message: string;
  /** The key is at fault, not its value. */
  atKey?: boolean;
  /** The part of a long value that is at fault. */
  near?: string;
}

/** A name as it appears in a message. */
export function quote(name: string): string {
  return `"${oneLine(name, 60)}"`;
}

/** An object of known keys, in which a key left empty counts as absent. `advice` answers keys that people expect. */
export function fields<Shape extends z.ZodRawShape>(
  shape: Shape,
  advice: Record<string, string> = {},
): z.ZodType<z.output<z.ZodObject<Shape, z.core.$strict>>> {
  const known = Object.keys(shape);
  const names = known.filter((name) => name !== '$schema').join(', ');
  const adviceFor = new Map(Object.entries(advice).map(([key, text]) => [key.toLowerCase(), ` ${text}`]));
  const explain = (key: string): string => {
    const help = adviceFor.get(key.toLowerCase().replace(/[_-]/g, '')) ?? didYouMean(key.slice(0, 60), known);
    return `Unknown key ${quote(key)}.${help || ` The keys here are ${names}.`}`;
  };
  const object = z.strictObject(shape, {
    error(issue) {
      if (issue.code === 'unrecognized_keys') return issue.keys.slice(0, MAX_PROBLEMS).map(explain).join('\n');
      return issue.input === undefined ? undefined : `must be a set of keys and values. The keys here are ${names}`;
    },
  });
  return z.preprocess((value) => (isRecord(value) ? withoutEmpty(value) : value), object);
}

/** A list, or a single item in its place. */
export function listOf<Item>(item: z.ZodType<Item>): z.ZodType<Item[]> {
  return z.preprocess((value) => (Array.isArray(value) ? (value as unknown[]) : [value]), z.array(item));
}

export const filledText = z.string().regex(/\S/, 'must not be empty');

/** Checks `value`. No message quotes a value, since it may be a secret. */
export function checkShape<Data>(schema: z.ZodType<Data>, value: unknown): { data?: Data; issues: Issue[] } {
  // Compiling a schema costs more than it saves on a value or two.
  const { data, error } = schema.safeParse(value, { error: requirement, jitless: true });
  const issues = (error?.issues ?? []).flatMap((issue): Issue[] => {
    const path = issue.path as Path;
    if (issue.code === 'unrecognized_keys') {
      const messages = issue.message.split('\n');
      return messages.map((message, index) => ({ path: [...path, issue.keys[index] ?? ''], message, atKey: true }));
    }
    const key = path.findLast((part) => typeof part === 'string');
    const subject = key === undefined ? 'The top level' : quote(key);
    const isKey = issue.code === 'invalid_key';
    const predicate = (isKey ? issue.issues[0]?.message : undefined) ?? issue.message;
    const prefix = typeof path.at(-1) === 'number' ? 'Each item of ' : '';
    return [{ path, message: `${prefix}${subject} ${predicate}${/[.?]$/.test(predicate) ? '' : '.'}`, atKey: isKey }];
  });
  return { data, issues };
}

const TYPE_NAMES: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
};

function requirement(issue: z.core.$ZodRawIssue): string | undefined {
  const { input } = issue;
  switch (issue.code) {
    case 'invalid_type': {
      if (input === undefined) return 'is missing';
      const needed = `must be ${TYPE_NAMES[issue.expected] ?? 'a set of keys and values'}`;
      if (issue.expected === 'string' && typeof input !== 'object') return `${needed}: put it in quotes`;
      if (issue.expected === 'string' && isRecord(input)) return `${needed}: put it in quotes if it holds ": "`;
      const isScalar = ['number', 'int', 'boolean'].includes(issue.expected);
      return isScalar && typeof input === 'string' ? `${needed}, without quotes or a unit` : needed;
    }
    case 'invalid_value': {
      const values = issue.values.map(String);
      return `must be one of ${values.join(', ')}.${typeof input === 'string' ? didYouMean(input.slice(0, 60), values) : ''}`;
    }
    case 'too_small':
      if (issue.origin === 'array') return 'must not be empty';
      return `must be ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}`;
    case 'too_big':
      return `must be at most ${issue.maximum}`;
    default:
      return undefined;
  }
}

/** The error for a value that a program passed, which has paths in place of lines. */
export function invalidValue(what: string, issues: Issue[], about?: Topic): SetUpError {
  const lines = issues.map(({ path, message }) => `  ${path.length ? `${oneLine(path.join('.'))}: ` : ''}${message}`);
  return new SetUpError('validation_error', [`${what}:`, ...lines].join('\n'), {
    about,
    hint: 'Correct it and try again.',
  });
}

/** Keys that may each be left out. */
export function optional<Shape extends z.ZodRawShape>(
  shape: Shape,
): { [Key in keyof Shape]: z.ZodOptional<Shape[Key]> } {
  return z.object(shape).partial().shape;
}

/**
 * For an editor's completion and hover. What people may write is wider than what comes out of the parser: one text may
 * stand for any list but `onlyList`, and `widen` says what else.
 */
export function jsonSchemaOf(
  schema: z.ZodType,
  onlyList: string,
  widen: (part: z.core.JSONSchema.BaseSchema, path: Path) => void,
): Record<string, unknown> {
  return z.toJSONSchema(schema, {
    target: 'draft-7',
    override({ jsonSchema, path }) {
      if (jsonSchema.type === 'array' && path.at(-1) !== onlyList)
        Object.assign(jsonSchema, { type: ['array', 'string'] });
      widen(jsonSchema, path);
    },
  });
}
