// Tool calls that a server did not recognise, and passed on as the text of the answer.
import { isRecord, jsonOf } from '../../base/json';
import { isInCodeBlock } from '../../base/thoughts';
import type { ToolCall } from '../../providers/provider';

type Call = Omit<ToolCall, 'id'>;

const MARK = /<tool_calls?>|<function_calls>|<\|tool_call\|>|<\|python_tag\|>|\[TOOL_CALLS\]|<function=|<invoke name=/
  .source;
/** At the start of a line or straight after a sentence. Anywhere else, the text is speaking about a call. */
const FIRST_MARK = new RegExp(`(?<=^[ \\t]{0,3}|[.:!])(?:${MARK})`, 'm');
const WRAPPER = /<\/?(?:tool_calls?|function_calls)>|<\|\/?(?:tool_call|python_tag|eom_id)\|>|\[TOOL_CALLS\]/.source;
const BLANKS = new RegExp(`(?:\\s|[,;]|${WRAPPER})*`, 'y');
const TAGGED = /<function=([\w.]+)>([^]*?)<\/function>|<invoke name="([\w.]+)">([^]*?)<\/invoke>/y;
const KEYED = /([\w.]+)\s*(<arg_key>[^]*?<\/arg_value>)(?!\s*<arg_key>)/y;
const NAMED = /([\w.]+)(?:\[ARGS\])?\s*(?=\{)/y;
const PARAMETER =
  /<parameter(?:=| name=")(\w+)"?>(?:\r?\n)?([^]*?)<\/parameter>|<arg_key>(\w+)<\/arg_key>\s*<arg_value>([^]*?)<\/arg_value>/g;

const NAME_KEYS = ['name', 'function', 'tool', 'tool_name'];
const INPUT_KEYS = ['arguments', 'parameters', 'args', 'input', 'params', 'tool_input'];

/**
 * The calls in an answer that is nothing but calls of known tools, or that ends with calls in a model's own tags.
 * One that stands in prose or in a code block among prose is only quoted, and is not returned.
 */
export function callsInText(text: string, tools: string[]): { prose: string; calls: Call[] } | undefined {
  const bare = text.trim().replace(/^```\w*\n([^]*)\n```$/, '$1');
  const whole = callsFrom(bare);
  if (whole?.every(({ name }) => tools.includes(name))) return { prose: '', calls: whole };

  if (!whole && /^\[?\s*\{\s*"name":/.test(bare) && !jsonAt(bare, 0)) return asWritten('', brokenCall(bare, tools));

  const start = text.search(FIRST_MARK);
  const prose = text.slice(0, start);
  const rest = text.slice(start);
  if (start < 0 || isInCodeBlock(prose)) return undefined;
  return asWritten(prose, callsFrom(rest) ?? (prose.trim() ? undefined : brokenCall(rest, tools)));
}

function asWritten(prose: string, calls: Call[] | undefined): { prose: string; calls: Call[] } | undefined {
  return calls && { prose: prose.trim(), calls };
}

/** Whether an answer spells out a call of one of these tools, which was not run. */
export function quotesCall(text: string, tools: string[]): boolean {
  const name = `(?:${tools.join('|')})`;
  return new RegExp(`(?:"(?:${NAME_KEYS.join('|')})":\\s*"|<function=)${name}\\b|\\b${name}\\(\\s*[{"'\\w]`).test(text);
}

/** The name and arguments in an object that describes a call. Other keys mean that it is something else. */
export function asCall(value: unknown): { name?: string; input: unknown } | undefined {
  if (!isRecord(value)) return undefined;
  if (isRecord(value.function)) return asCall(value.function);
  const key = INPUT_KEYS.find((known) => known in value);
  const isOnlyCall = Object.keys(value).every((other) => [key, 'id', 'type', ...NAME_KEYS].includes(other));
  const name = NAME_KEYS.map((known) => value[known]).find((one) => typeof one === 'string');
  return key && isOnlyCall ? { name, input: value[key] } : undefined;
}

/** Nothing, unless all of `text` is calls and their tags. */
function callsFrom(text: string): Call[] | undefined {
  const calls: Call[] = [];
  let at = 0;
  const take = (pattern: RegExp): string[] | undefined => {
    pattern.lastIndex = at;
    const match = pattern.exec(text);
    at += match?.[0].length ?? 0;
    return match?.slice(1).filter((group) => group !== undefined);
  };
  for (take(BLANKS); at < text.length; take(BLANKS)) {
    const [tagged, body = ''] = take(TAGGED) ?? take(KEYED) ?? [];
    if (tagged) {
      calls.push({ name: tagged, input: inputIn(body) });
      continue;
    }
    const [name] = take(NAMED) ?? [];
    const json = jsonAt(text, at);
    const found = name ? [{ name, input: json }] : callsInJson(jsonOf(json));
    if (!json || !found) return undefined;
    calls.push(...found);
    at += json.length;
  }
  return calls.length > 0 ? calls : undefined;
}

function callsInJson(value: unknown): Call[] | undefined {
  const items = [isRecord(value) && 'tool_calls' in value ? value.tool_calls : value].flat();
  const calls = items.flatMap((item) => {
    const { name, input } = asCall(item) ?? {};
    return name ? [{ name, input: JSON.stringify(input ?? {}) }] : [];
  });
  return calls.length === items.length ? calls : undefined;
}

/** The line break before a closing tag belongs to the tag, but in a file's content it also ends the last line. */
function inputIn(body: string): string {
  const entries = [...body.matchAll(PARAMETER)].map(([, tagged, text = '', key = '', value = '']) => {
    if (!tagged) return [key, value];
    return [tagged, text.replace(tagged === 'content' ? /(?<=\n)\r?\n$/ : /\r?\n$/, '')];
  });
  return entries.length > 0 ? JSON.stringify(Object.fromEntries(entries)) : body.trim();
}

/** The object or list that starts at `start`, or '' if none does or it never closes. */
function jsonAt(text: string, start: number): string {
  const tokens = /"[^"\\]*(?:\\[^][^"\\]*)*"?|[[\]{}]/g;
  tokens.lastIndex = start;
  for (let depth = 0, token; /[[{]/.test(text.charAt(start)) && (token = tokens.exec(text));) {
    if (token[0] === '{' || token[0] === '[') depth++;
    else if (!token[0].startsWith('"') && --depth === 0) return text.slice(start, tokens.lastIndex);
  }
  return '';
}

/** A call that cannot be read is still no answer. It is never completed: the model is told to send it again. */
function brokenCall(text: string, tools: string[]): Call[] | undefined {
  const name = tools.find((tool) => text.slice(0, 100).includes(tool));
  return name ? [{ name, input: text }] : undefined;
}
