import { ancestorsOf, MAX_FILE_BYTES, oneLine, pipelineJsonSchema, TEMPLATE_KEYS } from '../../core';
import { type Place, placeOf } from './place';

export interface Suggestion {
  word: string;
  kind: 'key' | 'choice' | 'step' | 'value';
  /** Plain text. */
  about?: string;
}

interface Schema {
  type?: string | string[];
  description?: string;
  enum?: string[];
  items?: Schema;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema;
}

const WORD_CHARACTER = /[\p{L}\p{N}_.$-]/u;
const schema = pipelineJsonSchema() as Schema;

/** The word at `offset` of a pipeline file, and all that could stand in its place. */
export function suggest(text: string, offset: number): { start: number; end: number; suggestions: Suggestion[] } {
  let start = offset;
  let end = offset;
  while (WORD_CHARACTER.test(text.charAt(start - 1))) start--;
  while (WORD_CHARACTER.test(text.charAt(end))) end++;
  const place = text.length <= MAX_FILE_BYTES && placeOf(text, start, end);
  const isInBraces = /(?<!\{)\{\{ *$/.test(text.slice(Math.max(0, start - 10), start));
  const suggestAt = isInBraces ? valuesAt : wordsAt;
  return { start, end, suggestions: place ? suggestAt(place) : [] };
}

function wordsAt(place: Place): Suggestion[] {
  const { path, isKey, siblings } = place;
  if (path[0] === 'steps' && path[2] === 'needs') return needsAt(place);
  const { properties = {}, type, description, enum: choices = [] } = path.reduce(descend, schema);
  if (!isKey) {
    const words = type === 'boolean' ? ['true', 'false'] : choices;
    return words.map((word) => ({ word, kind: 'choice', about: description }));
  }
  return Object.entries(properties)
    .filter(([word]) => !siblings.includes(word))
    .map(([word, { description: about }]) => ({ word, kind: 'key', about }));
}

function descend({ items, properties = {}, additionalProperties }: Schema, key: string | number): Schema {
  if (typeof key === 'number') return items ?? {};
  return (Object.hasOwn(properties, key) ? properties[key] : additionalProperties) || {};
}

/** Steps that this one does not need yet, and that would make no cycle. */
function needsAt({ path, steps }: Place): Suggestion[] {
  const own = steps[Number(path[1])];
  if (!own) return [];
  const reversed = steps.map(({ id }) => ({
    id,
    needs: steps.filter(({ needs }) => needs.includes(id)).map((later) => later.id),
  }));
  const ruledOut = ancestorsOf({ id: '', needs: [own.id] }, reversed);
  return steps
    .filter(({ id }) => id && !ruledOut.has(id) && !own.needs.includes(id))
    .map(({ id, does }) => ({ word: id, kind: 'step', about: oneLine(does, 300) }));
}

/** Only the values that the rules allow in this key of this step. */
function valuesAt({ path: [top, index, key], inputs, steps }: Place): Suggestion[] {
  const own = steps[Number(index)];
  if (top !== 'steps' || !own || !TEMPLATE_KEYS.includes(String(key))) return [];
  const value = (word: string, about: string): Suggestion => ({ word, kind: 'value', about });
  const given = inputs.map(({ name, description }) => value(`inputs.${name}`, description ?? 'An input of the run.'));
  if (key === 'forEach') return given;
  const file = [
    value('file.path', "The path of this unit's file, relative to the workspace."),
    value('file.text', "The text of this unit's file."),
  ];
  const needed = ancestorsOf(own, steps);
  const outputs = steps
    .filter(({ id }) => needed.has(id))
    .map(({ id }) => value(`steps.${id}.output`, `The answer or the log of the step "${id}".`));
  const item = value('item', "This unit's line. For a line of JSON, item.name is a field of it.");
  return [...(own.hasItems ? [item] : []), ...(own.hasFiles ? file : []), ...given, ...outputs];
}
