// A check's script is run as it was written, with notes taken around each pipeline. Nothing here changes which commands
// run, as `set -e` and `pipefail` would.
import { READERS } from '../../verdict/readers/readers';
import { type Command, parseScript, type Pipeline, simpleCommands } from '../../workspace/shell/syntax';
import { ONLY_TIDIES } from './chains';

/** One pipeline of a check, whose output is read by itself. */
export interface Piece {
  text: string;
  /** The check negates it, tests it or has another way to go, so its failing tests are no failures. */
  mayFail: boolean;
  /** What `&&` keeps from running if this fails. */
  skips?: string;
}

type Insert = (at: number, text: string) => void;

/** The most that is read of a command's output, of one report, or of what goes into a pipe. */
export const MAX_READ_BYTES = 64_000_000;

/** A terminal's kind of sequence, so that it goes wherever colours are taken out. It comes before each piece's output. */
// eslint-disable-next-line no-control-regex
export const PIECE_MARK = /\x1b]darn;(\d+)\x07/;

/** These check nothing by themselves, and may be cut off by whatever reads them. */
const UTILITY =
  /^(?:yes|seq|echo|printf|cat|tac|ls|find|git|[ef]?grep|rg|sed|awk|jq|sort|uniq|cut|tr|head|tail|tee|wc|od|true|:|sleep)$/;

/**
 * Gives the script to run. In the folder `$DARN_NOTES` it leaves `log`, with a line `PIECE STATUS FOLDER` as each piece
 * begins and for each failure that counts; `PIECE.pipe`, with what went into its pipes; and folders `PIECE.*` with the
 * reports that it wrote to `new`.
 */
export function strictly(check: string): { script: string; pieces: Piece[] } {
  const pieces: Piece[] = [];
  const insertions: { at: number; text: string }[] = [];
  const insert: Insert = (at, text) => void insertions.push({ at, text });
  const textOf = (pipeline?: Pipeline): string => (pipeline ? check.slice(pipeline.start, pipeline.end) : '');

  const markList = (list: Pipeline[], outer: { mayFail: boolean; skips?: string; piece?: number }): void => {
    for (const [index, pipeline] of list.entries()) {
      const { chain, after } = chainFrom(list, index);
      if (chain.at(-1)?.joint === '&') continue;
      const isHandled = outer.mayFail || handles(chain, textOf) || examinesStatus(textOf(after), check);
      const mayFail = isHandled || pipeline.isNegated;
      const skips = textOf(chain.slice(1).find((later) => !consistsOf(later.parts, ONLY_TIDIES))) || outer.skips;
      const { parts } = pipeline;
      const isGroup = parts.length === 1 && parts[0].lists.length > 0;
      const isPiece = outer.piece === undefined && !isGroup;
      const piece = isPiece ? pieces.push({ text: textOf(pipeline), mayFail, skips }) - 1 : outer.piece;
      // A group's own failure is that of a piece inside it, though a subshell may have left before that took a note.
      const counts = !isHandled && (!isGroup || /^[!(]/.test(textOf(pipeline)));
      insert(pipeline.start, isPiece ? `{ darn_begin ${piece} && :; ` : '{ ');
      for (const [n, part] of parts.entries()) {
        const isHidden = !mayFail && n < parts.length - 1;
        if (isHidden) insert(part.start, '{ ( ');
        for (const { pipelines, isCondition } of part.lists)
          markList(pipelines, { mayFail: mayFail || isCondition, skips, piece });
        if (!mayFail) addFlags(part, insert);
        redirectBoth(part, insert);
        if (isHidden) insert(part.end, endOfHidden(parts, n, piece));
      }
      if (counts) insert(pipeline.end, `; darn_note ${piece ?? 'last'} && :`);
      insert(pipeline.end, isPiece ? `; darn_end ${piece} && :; }` : '; }');
    }
  };
  markList(parseScript(check) ?? [], { mayFail: false });
  if (pieces.length === 0) return { script: check, pieces: [{ text: check, mayFail: false }] };

  insertions.sort((a, b) => a.at - b.at);
  const spliced = insertions.map(({ at, text }, n) => check.slice(insertions[n - 1]?.at ?? 0, at) + text);
  return { script: PRELUDE + spliced.join('') + check.slice(insertions.at(-1)?.at), pieces };
}

/** The pipelines from `index` to the end of their chain of `&&` and `||`, and the one after it. */
function chainFrom(list: Pipeline[], index: number): { chain: Pipeline[]; after?: Pipeline } {
  let last = index;
  while (/&&|\|\|/.test(list[last]?.joint ?? '') && last < list.length - 1) last++;
  return { chain: list.slice(index, last + 1), after: list[last + 1] };
}

/** Whether the chain expects its first pipeline to fail at times. `a || exit 1` does not, and `a && exit 1` does. */
function handles(chain: Pipeline[], textOf: (pipeline?: Pipeline) => string): boolean {
  const leaves = (pipeline?: Pipeline): boolean => /(?:^|;)\s*(?:exit\b(?! 0)|false\b)/m.test(textOf(pipeline));
  if (chain[0]?.joint === '&&' && (leaves(chain[1]) || /^(?:continue|break)\b/.test(textOf(chain[1])))) return true;
  const or = chain.findIndex(({ joint }) => joint === '||');
  return or >= 0 && !leaves(chain[or + 1]);
}

/** Whether a command decides what the last one's status means. One that prints it or exits with it does not. */
function examinesStatus(command: string, script: string): boolean {
  const kept = /^(\w+)="?\$\?/.exec(command)?.[1];
  if (kept) return !new RegExp(String.raw`\bexit "?\$\{?${kept}\b`).test(script);
  return /^(?!echo|printf|exit).*\$\?/.test(command);
}

/** dash takes `a &> file` for a command to leave running, and never sees it fail. This makes `2>&1 > file 2>&1` of it. */
function redirectBoth({ words }: Command, insert: Insert): void {
  const n = words.findIndex(({ text }) => text.startsWith('&>'));
  const [sign, file] = words.slice(n);
  if (!sign || !file || n < 0) return;
  insert(sign.start, ' 2>');
  insert(sign.start + 1, '1 ');
  insert(file.end, ' 2>&1');
}

/** Closes a part of a pipe whose status the shell would forget. */
function endOfHidden(parts: Command[], n: number, piece?: number): string {
  const part = parts.slice(n, n + 1);
  const isUtility = consistsOf(part, UTILITY);
  // A filter that lets nothing through has not failed, nor has a search whose matches are counted.
  const mayFindNothing = consistsOf(part, /^(?:[ef]?grep|rg)$/) && (n > 0 || consistsOf(parts.slice(1, 2), /^wc$/));
  const excused = `${isUtility ? BROKEN_PIPE : ''} ${mayFindNothing ? 1 : ''}`;
  return ` ) && :; darn_note ${piece} ${excused}; }${isUtility ? '' : ` | darn_tap ${piece}`}`;
}

const BROKEN_PIPE = 141;

function consistsOf(parts: Command[], programs: RegExp): boolean {
  return parts
    .flatMap(simpleCommands)
    .every((words) => programs.test(words.find((word) => !/^\w+=/.test(word)) ?? ':'));
}

function addFlags({ words }: Command, insert: Insert): void {
  const command = words.slice(words.findIndex(({ text }) => !/^\w+=/.test(text)));
  const line = command.map(({ text }) => text.replace(/\s/g, '_')).join(' ');
  for (const { after, flag } of READERS.flatMap(({ needs }) => needs ?? [])) {
    const found = after.exec(line);
    const last = found && command[found[0].split(' ').length - 1];
    if (last) insert(last.end, ` ${flag}`);
  }
}

/**
 * Each function keeps `$?`, and `&& :` after a call keeps `set -e` from acting on it. The tap goes on reading when the
 * next part has stopped, so that `head` cuts no runner short. All is on one line, to keep the script's line numbers.
 */
const PRELUDE = String.raw`
darn_notes=$DARN_NOTES; exec 7>&1;
darn_begin() { set -- "$1" $?; printf '\033]darn;%s\007' "$1" >&7; printf '%s 0 %s\n' "$1" "$PWD" >>"$darn_notes/log"; return "$2"; };
darn_note() { set -- $? "$@"; case " 0 ${'${3-} ${4-}'} " in *" $1 "*) ;; *) printf '%s %s %s\n' "$2" "$1" "$PWD" >>"$darn_notes/log";; esac; return "$1"; };
darn_has() { [ -e "$1" ]; };
darn_end() { set -- "$1" $?; for _ in 1 2; do ! darn_has "$darn_notes"/new/* || command -p mv "$darn_notes"/new/* "$(command -p mktemp -d "$darn_notes/$1.XXXXXX")" 2>/dev/null || :; done; return "$2"; };
darn_tap() ( trap '' PIPE XFSZ; ulimit -f ${MAX_READ_BYTES / 512}; command -p tee -a "$darn_notes/$1.pipe" ) 2>/dev/null;
`.replaceAll('\n', ' ');
