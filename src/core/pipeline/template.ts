import { invalid } from '../base/invalid';
import { plural } from '../base/text';
import { joinForCmd, joinForSh } from './quoting';

/** Looks up a value such as `file.text`. It is asked only for those that a template uses. */
export type Values = (name: string) => string;

/** Fills in a template's values. Each is substituted once: braces inside a value stay as they are. */
export function renderText(template: string, values: Values): string {
  const { texts, names } = split(template);
  return texts.map((text, index) => text + (names[index] === undefined ? '' : values(names[index]))).join('');
}

/** Fills in a command's values so that the platform's shell takes each as literal text, within one word. */
export function renderCommand(template: string, values: Values, platform: string = process.platform): string {
  const { texts, names } = split(template);
  const words = names.map((name, index) => {
    const value = values(name);
    // A file called "-rf" must not become an option.
    const startsWord = /(?:^|\s)["']?$/.test((texts[index] ?? '').slice(-2));
    return name === 'file.path' && value.startsWith('-') && startsWord ? `./${value}` : value;
  });
  const result = (platform === 'win32' ? joinForCmd : joinForSh)(texts, words);
  if (typeof result === 'string') return withinLimit(result, names, words, platform);
  throw invalid(
    `{{${names[result.index]}}} cannot be put into a command safely: ${result.reason}.`,
    'Pass it as a plain argument, or have the command read it from a file.',
  );
}

/** What Linux takes as one argument, and cmd.exe as a line. */
const MAX_COMMAND = { posix: 131_071, win32: 8191 };

function withinLimit(command: string, names: string[], words: string[], platform: string): string {
  const size = platform === 'win32' ? command.length : Buffer.byteLength(command);
  const most = platform === 'win32' ? MAX_COMMAND.win32 : MAX_COMMAND.posix;
  if (size <= most || names.length === 0) return command;
  const longest = words.reduce((best, word, index) => (word.length > (words[best]?.length ?? 0) ? index : best), 0);
  const message = `{{${names[longest]}}} is too long for a command line, which holds ${plural(most, 'byte')}.`;
  throw invalid(message, 'Save it with saveAs, and have the command read the file.');
}

/** The values that are known before a run starts. Any other is empty. */
export function inputValues(inputs: Record<string, string>): Values {
  return (name) => (name.startsWith('inputs.') && inputs[name.slice('inputs.'.length)]) || '';
}

/** Whether a value differs from one unit of a `forEach` to the next. */
export function isUnitValue(name: string): boolean {
  return /^(?:file\.(?:path|text)|findings|item(?:\..+)?)$/.test(name);
}

/** The names of the values in a template, each once. */
export function valuesUsed(template: string): string[] {
  return [...new Set(split(template).names)];
}

/**
 * `{{{{` is a literal `{{`. Only a dotted name counts as a value, which leaves JSX and Go templates alone. After a `$`
 * it is GitHub's syntax, unless it is one of ours written with no space.
 */
const PLACEHOLDER =
  /\{\{\{\{|(?:(?<!\$)\{\{[ \t]*|\{\{(?=inputs\.|file\.|steps\.[^.{}]+\.output\}))([\p{L}_][\p{L}\p{N}_.-]*)[ \t]*\}\}/gu;

/** There is one more text than names: they alternate. */
function split(template: string): { texts: string[]; names: string[] } {
  const texts: string[] = [];
  const names: string[] = [];
  let text = '';
  let end = 0;
  for (const { 0: found, 1: name, index } of template.matchAll(PLACEHOLDER)) {
    text += template.slice(end, index);
    end = index + found.length;
    if (name === undefined) text += '{{';
    else {
      texts.push(text);
      names.push(name);
      text = '';
    }
  }
  return { texts: [...texts, text + template.slice(end)], names };
}
