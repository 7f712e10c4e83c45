import { jsonrepair } from 'jsonrepair';
import { jsonOf } from './json';
import { withoutThoughts } from './thoughts';

/**
 * The JSON value in a model's whole answer, or undefined. Fenced JSON wins over JSON in prose, and a longer value
 * over a shorter one. Untidy JSON is mended, but a value that was cut off is never completed.
 */
export function jsonIn(answer: string): unknown {
  const whole = jsonOf(answer.trim());
  if (whole !== undefined) return whole;

  const text = withoutThoughts(answer);
  for (const part of [...longestFirst(jsonFences(text)), text]) {
    const exact = jsonOf(part.trim());
    if (exact !== undefined) return exact;
    for (const span of longestFirst(bracketed(part)).slice(0, MAX_TRIES)) {
      const value = jsonOf(span) ?? mend(span);
      if (value !== undefined) return value;
    }
  }
  return undefined;
}

const MAX_TRIES = 20;
/** Mending takes more than linear time on some inputs. */
const MAX_MENDED_CHARS = 200_000;

const longestFirst = (texts: string[]): string[] => texts.sort((a, b) => b.length - a.length);

function jsonFences(text: string): string[] {
  const fences = [...text.matchAll(/^[ \t]*`{3,}(?!`)([^`\n]*)\n([^]*?)(?:^[ \t]*`{3,}|(?![^]))/gm)];
  return fences.filter(([, language = '']) => /^(?:json[c5]?)?$/i.test(language.trim())).map(([, , body = '']) => body);
}

/** The outermost objects and arrays, leaving out brackets that belong to prose or code: `[1]`, `[a link]`, `{name}`. */
function bracketed(text: string): string[] {
  const opening =
    /\{(?=\s*(?:["'“]|\/[/*]|[\w$]+\s*:))|(?<![\w\])])\[(?!\d+\])(?=\s*(?:[[\]{"'“]|-?\d[\d.]*\s*[,\]]|\/[/*]|true|false|null))/g;
  const spans: string[] = [];
  for (let start; (start = opening.exec(text));) {
    const end = endOfValue(text, start.index);
    // All that follows is inside a value that was cut off, and a piece must not pass for the whole.
    if (end === undefined) break;
    spans.push(text.slice(start.index, end));
    opening.lastIndex = end;
  }
  return spans;
}

function endOfValue(text: string, start: number): number | undefined {
  const tokens =
    /"[^"\\]*(?:\\[^][^"\\]*)*"?|'(?<=[[{,:]\s{0,80}')[^'\\\n]*(?:\\.[^'\\\n]*)*'?|(?<!:)\/\/.*|\/\*[^]*?(?:\*\/|$)|[[\]{}]/g;
  tokens.lastIndex = start;
  for (let depth = 0, token; (token = tokens.exec(text));) {
    if (token[0] === '{' || token[0] === '[') depth++;
    else if ((token[0] === '}' || token[0] === ']') && --depth === 0) return tokens.lastIndex;
  }
  return undefined;
}

function mend(text: string): unknown {
  try {
    return text.length > MAX_MENDED_CHARS ? undefined : JSON.parse(jsonrepair(text));
  } catch {
    return undefined;
  }
}
