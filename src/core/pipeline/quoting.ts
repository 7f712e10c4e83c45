// Each function weaves `values` between `texts`, the parts of a command that its author wrote.
import { MAX_NESTING } from '../base/user-file';

/** Which value has no safe spelling, and why. */
export interface Unsafe {
  index: number;
  reason: string;
}

/** For a POSIX shell. It follows the author's quotes, and gives up where shells differ or expand text again. */
export function joinForSh(texts: string[], values: string[]): string | Unsafe {
  const open: string[] = [];
  let command = '';
  for (const [index, value] of values.entries()) {
    const text = texts[index] ?? '';
    const reason = value.includes('\0') ? 'it holds a NUL character' : follow(text, index === 0, open);
    if (reason) return { index, reason };
    const inside = open.at(-1);
    const escaped = value.replaceAll("'", `'\\''`);
    if (inside === '#') command += text;
    else if (inside === "'") command += text + escaped;
    else command += inside === '"' ? `${text}"'${escaped}'"` : `${text}'${escaped}'`;
  }
  return command + (texts.at(-1) ?? '');
}

/** An escape, an expansion that holds no quotes and is closed, the start of a construct, or one character. */
const SH_TOKEN = /\\[^]|\$\$|\$\{[^{}'"`\\(]*\}|`[^`'"\\]*`|\$\(\([^()'"`\\]*\)\)|\$?\(\(|\$[({[']|<<|\bcase\b|[^]/y;

/** Moves `open`, the stack of quotes and brackets, to the end of `text`. Returns why no value may stand there. */
function follow(text: string, isStart: boolean, open: string[]): string | undefined {
  let previous = isStart ? ' ' : 'value';
  for (let at = 0; at < text.length;) {
    if (open.length > MAX_NESTING) return `brackets are nested more than ${MAX_NESTING} deep`;
    const inside = open.at(-1);
    if (inside === "'" || inside === '#') {
      at = text.indexOf(inside === '#' ? '\n' : "'", at) + 1;
      if (at === 0) return undefined;
      previous = text.charAt(at - 1);
      open.pop();
      continue;
    }
    SH_TOKEN.lastIndex = at;
    const token = SH_TOKEN.exec(text)?.[0] ?? '';
    at += token.length;
    if (at === text.length && (token === '\\' || token === '$')) return `it follows a ${token}`;
    if (token === '\\\n' && /\S/.test(previous) && /\S/.test(text[at] ?? 'value'))
      return 'it comes after a word split across lines';
    if (['`', '${', '$[', '$(('].includes(token)) return `it is inside or after a complex ${token} expansion`;
    if (token === '$(') open.push(token);
    else if (inside === '"') {
      if (token === '"') open.pop();
    } else if (['<<', "$'", '(('].includes(token)) return `it comes after ${token}`;
    else if (token === 'case' && open.includes('$(')) return 'it comes after a "case" inside $( )';
    else if (token === '"' || token === "'" || token === '(') open.push(token);
    else if (token === '#' && /^(?:[ \t\n;&|()<>]|\$\()$/.test(previous)) open.push(token);
    else if (token === ')' && open.pop() === '$(') {
      previous = 'value';
      continue;
    }
    if (token !== '\\\n') previous = token;
  }
  return undefined;
}

/** For cmd.exe, and the program behind it that splits its arguments by Microsoft's rules. */
export function joinForCmd(texts: string[], values: string[]): string | Unsafe {
  let command = '';
  let text = texts[0] ?? '';
  let value = '';
  let isQuoted = false;
  for (const [index, part] of values.entries()) {
    if (/["%\r\n\0]/.test(part)) return { index, reason: 'cmd.exe cannot pass a double quote, a % or a line break' };
    let next = texts[index + 1] ?? '';
    value += part;
    if (next === '' && index + 1 < values.length) continue;

    let isEscaped = false;
    let isInVariable = false;
    let endsInQuote = false;
    for (const char of text) {
      endsInQuote = char === '"' && !isEscaped;
      if (endsInQuote) isQuoted = !isQuoted;
      isEscaped = char === '^' && !isQuoted && !isEscaped;
      isInVariable = char === '%' ? !isInVariable : isInVariable && char !== ' ';
    }
    if (isEscaped || isInVariable) return { index, reason: `it follows a ${isEscaped ? '^' : '%'}` };

    if (!isQuoted) {
      // Single quotes mean nothing here, so a pair around a value gives way and the command works on every platform.
      if (text.endsWith("'") && next.startsWith("'")) {
        text = text.slice(0, -1);
        next = next.slice(1);
      }
      // Two quotes in a row would read as a literal one, so the value joins a quoted neighbour.
      text = endsInQuote ? text.slice(0, -1) : `${beforeQuote(text)}"`;
      next = next.startsWith('"') ? next.slice(1) : `"${next}`;
      isQuoted = true;
    }
    command += next.startsWith('"') ? beforeQuote(text + value) : text + value;
    text = next;
    value = '';
  }
  return command + text;
}

/** Backslashes are doubled where a quote follows them. */
function beforeQuote(text: string): string {
  return text.replace(/(?<!\\)\\+$/, '$&$&');
}
