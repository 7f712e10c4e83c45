// What a lesson rests on, and whether a lesson says anything about it.
import { stripVTControlCharacters } from 'node:util';
import { clipMiddle } from '../base/text';
import type { Evidence, LessonText } from './lesson';
import { keywords } from './words';

const MAX_LINES = 8;
const MAX_LINE_CHARS = 200;
const MAX_RULE_CHARS = 120;
const MAX_CHANGED_LINES = 12;
/** A longer text would hold the words of any mend. */
const MAX_TASK_CHARS = 500;
/** Chooses the lines to keep of a long log. It decides nothing about the kind of failure. */
const COMPLAINT = /error|fail|assert|expect|actual|warn|panic|not ok|cannot|must|missing|[✖✗×]|^E |:\d+[:)]/i;

/** `outputs` holds what each failure printed, and `diff` the change that then passed. */
export function evidenceOf(outputs: string[], diff: string | undefined): Evidence {
  const share = Math.max(2, Math.floor(MAX_LINES / outputs.length));
  const lines = [...new Set(outputs.flatMap((output) => failingLines(output, share)))].join('\n');
  return { lines, ...(diff && { diff: leastOf(diff, lines) }) };
}

function failingLines(output: string, count: number): string[] {
  const lines = [...new Set(stripVTControlCharacters(output).split(/\s*\n\s*/))].filter(Boolean);
  const complaints = lines.length > count ? lines.filter((line) => COMPLAINT.test(line.slice(0, 500))) : [];
  return (complaints.length > 0 ? complaints.slice(0, count) : lines.slice(-count)).map(shortened);
}

/** The changed lines alone, under their files' names. Of many, those that have most to do with the failure. */
function leastOf(diff: string, failure: string): string {
  const named = keywords(failure);
  const changed: { file: string; line: string; score: number }[] = [];
  let file = '';
  for (const line of diff.split('\n')) {
    const header = /^(?:--- a\/|\+\+\+ b\/|(?:---|\+\+\+) \/dev\/null)(.*)/.exec(line);
    if (header) file = header[1] || file;
    else if (/^[+-]\s*\S/.test(line)) {
      const score = [...keywords(line.slice(0, 2000))].filter((word) => named.has(word)).length;
      changed.push({ file, line: shortened(line.trimEnd()), score });
    }
  }
  // A line stands beside the one that it replaced.
  const near = (index: number): number => Math.max(changed[index - 1]?.score ?? 0, changed[index + 1]?.score ?? 0);
  const ranked = changed.map((one, index) => ({ one, rank: 2 * one.score + near(index) }));
  const best = ranked.sort((a, b) => b.rank - a.rank).slice(0, MAX_CHANGED_LINES);
  const kept = new Set(best.map(({ one }) => one));
  return changed
    .filter((one) => kept.has(one))
    .flatMap(({ file, line }, index, all) => (file && file !== all[index - 1]?.file ? [`${file}:`, line] : [line]))
    .join('\n');
}

const shortened = (line: string): string => clipMiddle(line, MAX_LINE_CHARS).replace(/\n\[….*…\]\n/, ' … ');

/**
 * The complaints that the mend answered, and that `advice` passes over. A small model that is shown two rules often
 * states one, or leaves out a value, and then every later unit fails too.
 */
export function unstatedRules(advice: string, { lines, diff = '' }: Evidence): string[] {
  const added = termsOn('+', diff);
  const removed = termsOn('-', diff);
  const stated = termsOf(advice);
  const isUnstated = (word: string): boolean =>
    added.has(word) && !removed.has(word) && !stated.has(word) && !GENERAL.has(word);
  const complaints = lines.split('\n').map((line) => line.replace(/^\S*[./]\S*:\s+/, ''));
  return [...new Set(complaints)]
    .filter((line) => line.length <= MAX_RULE_CHARS && [...termsOf(line)].some(isUnstated))
    .slice(0, 2);
}

/** Whether a mend did only what the task asks in so many words. The first attempt then met no trap: it left work undone. */
export function isOnlyTheTask(diff: string, task: string): boolean {
  const lines = diff.replace(/^(?:--- a\/|\+\+\+ b\/|(?:---|\+\+\+) \/dev\/null).*/gm, '');
  const added = termsOn('+', lines);
  const removed = termsOn('-', lines);
  const asked = termsOf(task.slice(0, MAX_TASK_CHARS));
  const changed = [...added, ...removed].filter((word) => added.has(word) !== removed.has(word));
  return changed.some((word) => removed.has(word)) && changed.every((word) => asked.has(word));
}

/**
 * Whether a mend undid a lesson's advice: the check complained of what the lesson asks for, and passed once that was
 * gone, or once what the lesson warns of was back. `isSameFailure` stands in for a complaint that names neither.
 */
export function undoes(mend: Required<Evidence>, lesson: Advised, isSameFailure: boolean): boolean {
  const { wanted, unwanted } = adviceOf(lesson);
  const complaint = termsOf(mend.lines);
  if (!isSameFailure && ![...wanted, ...unwanted].some((term) => complaint.has(term))) return false;
  const before = termsOf(mend.diff.replace(/^\+.*/gm, ''));
  const after = termsOf(mend.diff.replace(/^-.*/gm, ''));
  return (
    wanted.some((term) => before.has(term) && !after.has(term)) ||
    unwanted.some((term) => after.has(term) && !before.has(term))
  );
}

type Advised = LessonText & { evidence?: Evidence };

/** What a lesson says to write and not to write. Its own mend tells which is which. Without one, only plain advice does. */
function adviceOf({ title, description, evidence }: Advised): { wanted: string[]; unwanted: string[] } {
  const text = `${title} ${description}`;
  if (!evidence?.diff) {
    const names = WARNS.test(text) ? [] : (text.match(TOKEN) ?? []).filter((token) => NAME.test(token));
    return { wanted: names.flatMap((name) => [...termsOf(name)]), unwanted: [] };
  }
  const complaint = termsOf(evidence.lines);
  const added = termsOn('+', evidence.diff);
  const removed = termsOn('-', evidence.diff);
  const terms = [...termsOf(text)].filter((term) => complaint.has(term) && !GENERAL.has(term));
  return {
    wanted: terms.filter((term) => added.has(term) && !removed.has(term)),
    unwanted: terms.filter((term) => removed.has(term) && !added.has(term)),
  };
}

const WARNS =
  /n't\b|\b(?:not?|never|out|over|stop)\b|\b(?:avoid|without|instead|rather|remov|replac|delet|drop|omit|ban|forbid|deprecat)/i;

const termsOn = (sign: '+' | '-', diff: string): Set<string> =>
  termsOf(diff.replace(new RegExp(`^[^${sign}].*$`, 'gm'), ''));

/** A rule's value may be a number too short to be a keyword. */
const termsOf = (text: string): Set<string> => new Set([...keywords(text), ...(text.match(/\b\d+\b/g) ?? [])]);

/** Whether a lesson names a command, rule, path or API that occurs in its evidence. */
export function isParticular({ title, description }: LessonText, { lines, diff = '' }: Evidence, check = ''): boolean {
  const lesson = `${title} ${description}`;
  const all = `${lines}\n${diff}\n${check}`;
  const known = new Set(all.match(TOKEN)?.flatMap((token) => [token, ...token.split(/[./:]/)]));
  const names = lesson.match(TOKEN) ?? [];
  if (names.some((name) => NAME.test(name) && (known.has(name) || all.includes(name)))) return true;
  const quoted = [...lesson.matchAll(/`([^`]{2,80})`|"([^"]{2,80})"|(?<!\w)'([^']{2,80})'/g)];
  if (quoted.some(([whole]) => all.includes(whole.slice(1, -1)))) return true;

  // A rule may be put in plain words. One such word counts only if it is the check's program, or the mend bears it out.
  const complaint = keywords(lines);
  const change = keywords(diff.replace(/^[^+-].*$/gm, ''));
  const program = keywords(check.split(' ')[0] ?? '');
  const words = [...keywords(lesson)].filter((word) => !GENERAL.has(word));
  const shared = words.filter((word) => complaint.has(word));
  return shared.length > 1 || shared.some((word) => change.has(word)) || words.some((word) => program.has(word));
}

const TOKEN = /[\p{L}\p{N}_$@#-]+(?:[./:][\p{L}\p{N}_$@-]+)*/gu;
/** Written as no word of prose is: `no_var`, `src/a.ts`, `toFixed`, `UTC`, `E501`, `--force`, `no-var`. */
const NAME = /^(?=.{3})(?=.*\p{L})(?:.*[_$@#./:\d-]|.*\p{Ll}\p{Lu}|\p{Lu}+$)/u;

/** Words of any failure, and of any advice. */
const GENERAL = keywords(
  `test pass expected actual missing assert assertion line output result value work task answer change correct wrong
  invalid valid required problem issue found message warning rule check careful right first next time need`,
);
