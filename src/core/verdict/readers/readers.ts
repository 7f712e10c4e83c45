import { plural } from '../../base/text';
import { readFindings } from './findings';
import { go } from './go';
import { jest, mocha, nodeTest, vitest } from './javascript';
import { gradle, maven } from './jvm';
import { doctest, pytest, unittest } from './python';
import type { Heard, Reader } from './reader';
import { cargo, nextest } from './rust';

export const READERS: Reader[] = [
  nodeTest,
  jest,
  vitest,
  mocha,
  pytest,
  unittest,
  doctest,
  go,
  cargo,
  nextest,
  maven,
  gradle,
];

/** What one pipeline of a check left behind. */
export interface Evidence {
  output: string;
  /** In the order of their writing. */
  reports: { runner: string; text: string }[];
  hasFailed: boolean;
  /** The words of the commands that it reaches. */
  words: string[];
}

/** What was heard, and from which programs the failures came. `runs` is how often such a program ran. */
export interface Hearing extends Heard {
  culprits: { programs: RegExp; runs: number; isRunner?: boolean }[];
}

/** Reads a runner's reports where it left any, and else what it printed. */
export async function read({ output: printed, reports, hasFailed, words }: Evidence): Promise<Hearing> {
  // No result is told in so long a line, and patterns must not crawl through one.
  const output = printed.replaceAll('\r\n', '\n').replace(/^(.{2000}).+/gm, '$1');
  const heard: Heard[] = [];
  const culprits: Hearing['culprits'] = [];
  let lastSummary = 0;
  for (const reader of READERS) {
    const own = reports.filter(({ runner }) => runner === reader.name);
    const isReached = words.some((word) => reader.programs.test(word));
    // Beside another runner's report, the look of this one's output is something that a test printed.
    if (own.length === 0 && reports.length > 0 && !isReached) continue;
    const summaries = [...output.matchAll(new RegExp(reader.summary, 'gm'))];
    if (own.length + summaries.length === 0) continue;
    lastSummary = Math.max(lastSummary, summaries.at(-1)?.index ?? output.length);
    const some = await hear(reader, own, output);
    const hasFailures = some.results.some(({ outcome }) => outcome === 'failed');
    if (hasFailures) culprits.push({ programs: reader.programs, runs: own.length || 1, isRunner: true });
    const hasBailed = hasFailures && words.some((word) => reader.bails?.test(word));
    const sign = hasFailed ? reader.unfinished && new RegExp(reader.unfinished, 'm').exec(output) : undefined;
    if (hasBailed) some.gap ??= 'the runner stops at its first failure';
    if (sign) some.gap ??= `the runner said "${lineAt(output, sign.index)}"`;
    heard.push(some);
  }
  // What comes before a runner's last line may be a test's log or stack trace.
  const isExplained = heard.some(({ results }) => results.some(({ kind }) => kind === 'finding'));
  if (hasFailed && !isExplained) {
    const findings = readFindings(output.slice(lastSummary), words);
    heard.push(findings);
    culprits.push(...findings.programs.map((programs) => ({ programs, runs: 1 })));
  }
  return { ...together(heard), culprits };
}

async function hear(reader: Reader, reports: Evidence['reports'], output: string): Promise<Heard> {
  const { prose, report } = reader;
  if (!report || reports.length === 0) return together([prose(output)]);
  const heard: Heard[] = [];
  for (const { text } of reports) {
    try {
      heard.push(await report(text, output));
    } catch {
      heard.push({ results: [], gap: 'the runner ended before its report was whole' });
    }
  }
  return together(heard);
}

/** Several tools' results as one. A tool that counted more failures than it named leaves a gap. */
export function together(heard: Heard[]): Heard {
  const counts = heard.flatMap(({ testsRun }) => testsRun ?? []);
  const testsRun = counts.length > 0 ? counts.reduce((sum, count) => sum + count) : undefined;
  const gaps = heard.map(({ results, failures = 0, gap }) => {
    const named = results.filter(({ outcome }) => outcome === 'failed').length;
    return gap ?? (failures > named ? `it counted ${plural(failures, 'failure')} and named ${named}` : undefined);
  });
  return { results: heard.flatMap(({ results }) => results), testsRun, gap: gaps.find(Boolean) };
}

function lineAt(text: string, index: number): string {
  const [line = ''] = text.slice(text.lastIndexOf('\n', index) + 1, index + 160).split('\n', 1);
  return line.replace(/^[! ]+|[! ]+$/g, '');
}
