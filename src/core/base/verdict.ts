import type { Reading, Result } from './results';

export const EXPECTATIONS = ['pass', 'no-worse'] as const;

/** `pass`: the check must pass. `no-worse`: what already failed on the base may go on failing. */
export type Expectation = (typeof EXPECTATIONS)[number];

/** One run of one check on one tree. It never changes, and nothing reads its output again. */
export interface CheckRun extends Readonly<Reading> {
  readonly command: string;
  /** The ids of the tree that it started on, and of the one that it left. */
  readonly treeBefore: string;
  readonly treeAfter: string;
  /** -1 if it ran out of time. */
  readonly exitCode: number;
  /** As people and models may see it. */
  readonly output: string;
  /** The files that judge the work, and that it changed as it ran. */
  readonly tampered: string[];
}

/** `proven`: a result failed on the base and passes now. `checked`: the checks pass, and show no more. */
export type Level = 'proven' | 'checked' | 'unchecked';

/** A test, a finding or a doubt, by name and place. */
export type Named = Pick<Result, 'name' | 'file' | 'line'>;

/** The lists of a verdict, the worst news first. */
export const VERDICT_LISTS = ['broken', 'weakened', 'doubts', 'flaky', 'fixed', 'known'] as const;

export type VerdictList = (typeof VERDICT_LISTS)[number];

/** What follows from comparing check runs on the base and on the work. */
export interface Verdict<Item = Named> {
  /** Work that has failed is `unchecked`: no check vouches for it. */
  level: Level;
  /** These failed on the base, and pass now. */
  fixed: Item[];
  /** These fail now, and did not on the base. */
  broken: Item[];
  /** These failed on the base too. */
  known: Item[];
  /** These both failed and passed on one tree. */
  flaky: Item[];
  /** These ran on the base, and now do not run, or ask for less. */
  weakened: Item[];
  /** Lines of the change that may serve the check and not the task. */
  doubts: Item[];
}

/** As in `test/sum.test.js › adds two numbers`. It leaves out the line, so it also says which results are the same. */
export function nameOf({ name, file }: Named): string {
  return file && file !== name ? `${file} › ${name}` : name;
}
