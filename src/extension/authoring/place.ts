import { stripComments } from 'jsonc-parser';
import { type Document, isMap, isPair, isScalar, isSeq, parseDocument, visit } from 'yaml';

/** Where a word stands in a pipeline file. */
export interface Place {
  /** The keys and indexes that lead to the word's map, if it is a key, and else to the word. */
  path: (string | number)[];
  isKey: boolean;
  /** The keys beside it. */
  siblings: string[];
  inputs: { name: string; description?: string }[];
  steps: { id: string; needs: string[]; hasFiles: boolean; hasItems: boolean; does: string }[];
}

const MARK = 'darn_cursor_mark';

/**
 * Finds the place of the word from `start` to `end`. A file in mid-edit is seldom valid, so the word is swapped for a
 * mark, which gets a colon where it stands alone on its line.
 */
export function placeOf(text: string, start: number, end: number): Place | undefined {
  const before = text.slice(0, start);
  const after = text.slice(end);
  const lead = before.slice(before.lastIndexOf('\n') + 1).trim();
  const isAlone = (lead === '' || lead === '-') && /^[ \t]*(?:[\r\n#]|$)/.test(after);
  const marked = `${before}${MARK}${isAlone ? ': ' : ''}${after}`;
  const isJson = /^\s*[{/]/.test(text);
  const document = parseDocument(isJson ? stripComments(marked, ' ') : marked, { uniqueKeys: false });
  let found: Pick<Place, 'path' | 'isKey' | 'siblings'> | undefined;
  visit(document, {
    Scalar(role, node, ancestors) {
      if (!String(node.value).includes(MARK)) return undefined;
      const isKey = role === 'key';
      const line = isKey ? ancestors.slice(0, -1) : [...ancestors, node];
      const path = line.flatMap((parent, depth): Place['path'] => {
        if (isSeq(parent)) return [parent.items.indexOf(line[depth + 1])];
        return isPair(parent) ? textsOf(parent.key) : [];
      });
      const map = line.at(-1);
      found = { path, isKey, siblings: isMap(map) ? map.items.flatMap(({ key }) => textsOf(key)) : [] };
      return visit.BREAK;
    },
  });
  return found && { ...found, inputs: inputsOf(document), steps: stepsOf(document) };
}

function inputsOf(document: Document): Place['inputs'] {
  const inputs = document.get('inputs');
  return (isMap(inputs) ? inputs.items : []).flatMap(({ key, value }) =>
    textsOf(key).map((name) => ({ name, description: field(value, 'description')[0] })),
  );
}

function stepsOf(document: Document): Place['steps'] {
  const steps = document.get('steps');
  return (isSeq(steps) ? steps.items : []).map((step) => ({
    id: field(step, 'id')[0] ?? '',
    needs: field(step, 'needs'),
    hasFiles: isMap(step) && step.has('forEach'),
    hasItems: isMap(step) && isMap(step.get('forEach', true)),
    does: ['agent', 'prompt', 'run'].flatMap((key) => field(step, key)).join(': '),
  }));
}

function field(map: unknown, key: string): string[] {
  const node: unknown = isMap(map) && map.get(key, true);
  return (isSeq(node) ? node.items : [node]).flatMap(textsOf);
}

function textsOf(node: unknown): string[] {
  return isScalar(node) && node.source ? [node.source] : [];
}
