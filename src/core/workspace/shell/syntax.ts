// Enough of the POSIX shell's grammar to tell where each pipeline and each of its parts begins and ends.

interface Span {
  start: number;
  end: number;
}

/** Commands joined by `|`, or one alone. */
export interface Pipeline extends Span {
  parts: [Command, ...Command[]];
  isNegated: boolean;
  /** What joins it to the next pipeline. The end of a line is `;`. */
  joint: string;
}

/** A simple command has words. A group, a loop or an `if` has lists. A `case` and a function are not looked into. */
export interface Command extends Span {
  words: Token[];
  lists: { pipelines: Pipeline[]; isCondition: boolean }[];
}

export interface Token extends Span {
  text: string;
}

/** Nothing if the script is not understood. */
export function parseScript(script: string): Pipeline[] | undefined {
  try {
    const parser = new Parser(tokensOf(script));
    const pipelines = parser.list();
    return parser.next === undefined ? pipelines : undefined;
  } catch {
    return undefined;
  }
}

/** The words of each simple command, however deep it lies. */
export function simpleCommands({ words, lists }: Command): string[][] {
  if (words.length > 0) return [words.map(({ text }) => text)];
  return lists.flatMap(({ pipelines }) => pipelines.flatMap(({ parts }) => parts.flatMap(simpleCommands)));
}

const OPERATOR = /^(?:&&|\|\||;;|[\n;|&()])$/;
const ENDS_LIST = /^(?:[)}]|then|elif|else|fi|do|done)$/;
const CLOSERS = new Map(Object.entries({ '(': ')', '{': '}', if: 'fi', while: 'done', until: 'done', for: 'done' }));

class Parser {
  private at = 0;

  constructor(private readonly tokens: Token[]) {}

  get next(): string | undefined {
    return this.tokens[this.at]?.text;
  }

  list(): Pipeline[] {
    const pipelines: Pipeline[] = [];
    for (this.skipLines(); this.next !== undefined && !ENDS_LIST.test(this.next); this.skipLines()) {
      const { start } = this.token();
      const isNegated = this.accept('!');
      const parts: Pipeline['parts'] = [this.command()];
      while (this.accept('|')) parts.push(this.command());
      const { end } = this.token(this.at - 1);
      const joint = ['&&', '||', '&', ';'].find((operator) => this.accept(operator)) ?? ';';
      pipelines.push({ start, end, parts, isNegated, joint });
    }
    return pipelines;
  }

  private command(): Command {
    this.skipLines();
    const first = this.at;
    const { start, text } = this.token();
    let lists: Command['lists'] = [];
    if (CLOSERS.has(text)) lists = this.compound();
    else if (text === 'case') this.skipCase();
    else if (this.tokens[first + 1]?.text === '(') this.skipFunction();
    const isSimple = this.at === first;
    while (this.next !== undefined && !OPERATOR.test(this.next) && (isSimple || !ENDS_LIST.test(this.next))) this.at++;
    if (this.at === first || this.next === '(') throw new SyntaxError();
    return {
      start,
      end: this.token(this.at - 1).end,
      words: isSimple ? this.tokens.slice(first, this.at) : [],
      lists,
    };
  }

  private compound(): Command['lists'] {
    const lists: Command['lists'] = [];
    const closer = CLOSERS.get(this.next ?? '') ?? '';
    if (this.next === 'for') while (this.token().text !== 'do') this.at++;
    while (!this.accept(closer)) {
      const isCondition = /^(?:if|elif|while|until)$/.test(this.token(this.at++).text);
      lists.push({ pipelines: this.list(), isCondition });
    }
    return lists;
  }

  private skipCase(): void {
    for (this.at++; !this.accept('esac');) {
      if (this.token().text === 'case') this.skipCase();
      else this.at++;
    }
  }

  private skipFunction(): void {
    this.at += 2;
    if (!this.accept(')')) throw new SyntaxError();
    this.command();
  }

  private token(at = this.at): Token {
    const token = this.tokens[at];
    if (!token) throw new SyntaxError();
    return token;
  }

  private skipLines(): void {
    while (this.next === '\n') this.at++;
  }

  private accept(text: string): boolean {
    if (this.next !== text) return false;
    this.at++;
    return true;
  }
}

const BLANK = /(?:[ \t]|\\\n)*(?:#.*)?/y;
const SIGN = /\d?(?:<<<|<<-?|[<>]&|>[>|]|[<>])|&>>?|&&|\|\||;;|[\n;|&()]|\[\[ .*? \]\]/y;

function tokensOf(script: string): Token[] {
  const tokens: Token[] = [];
  const delimiters: string[] = [];
  const endOf = (pattern: RegExp, from: number): number | undefined => {
    pattern.lastIndex = from;
    return pattern.test(script) ? pattern.lastIndex : undefined;
  };
  for (let start = endOf(BLANK, 0) ?? 0; start < script.length;) {
    let end = endOf(SIGN, start) ?? endOfText(script, start, ' \t\n;|&()<>');
    const text = script.slice(start, end);
    if (/^\d?<<-?$/.test(tokens.at(-1)?.text ?? '')) delimiters.push(text.replace(/['"\\]/g, ''));
    tokens.push({ start, end, text });
    // The text of a here-document begins on the next line.
    while (text === '\n' && delimiters.length > 0 && end < script.length) {
      const lineEnd = endOf(/[^\n]*\n?/y, end);
      if (script.slice(end, lineEnd).replace(/^\t+|\n/g, '') === delimiters[0]) delimiters.shift();
      end = lineEnd ?? script.length;
    }
    start = endOf(BLANK, end) ?? end;
  }
  return tokens;
}

/** Where the first of `stops` stands that is outside quotes and substitutions. */
function endOfText(script: string, from: number, stops: string): number {
  let at = from;
  for (; at < script.length && !stops.includes(script.charAt(at)); at++) {
    const char = script.charAt(at);
    const follows = script[at - 1] === '$';
    if (stops === "'") continue;
    if (char === '\\') at++;
    else if (stops === '`') continue;
    else if (char === '"' || char === '`' || (char === "'" && stops !== '"')) at = endOfText(script, at + 1, char);
    else if (char === '(' && (follows || stops === ')')) at = endOfText(script, at + 1, ')');
    else if (char === '{' && follows) at = endOfText(script, at + 1, '}');
  }
  if (at >= script.length && stops.length === 1) throw new SyntaxError();
  return Math.min(at, script.length);
}
