import type { CodeChange } from '../../verdict/doubts';
import type { Blobs } from '../../workspace/checkout/blobs';
import {
  type FileChange,
  hasBytes,
  isAboutFolder,
  netChanges,
  netEntries,
  reversed,
} from '../../workspace/checkout/changes';
import { isBinary } from '../../workspace/files/disk';
import { inlineTestsOf, losesInlineTests, withoutTests, withTestsOf } from '../../workspace/protect/inline-tests';
import { CODE, isTest, isTestProgram } from '../../workspace/protect/protection';

/** A piece of work, taken apart into what it does to tests and what it does to code. */
export interface TestChanges {
  /** The files whose existing tests were changed. */
  edited: string[];
  /** The new files that a runner is meant to find. */
  added: string[];
  /** Every file in which tests were changed or added. */
  touched: Set<string>;
  /** It changes or adds to the tests in a source file. An added item can change what the others mean. */
  touchesInline: boolean;
  /** The lines that it adds to tests. */
  addedText: string;
  code: CodeChange[];
  /** These turn the work into its code with the old tests, and into its tests with the old code. */
  toOldTests: FileChange[];
  toOldCode: FileChange[];
}

export function testChangesIn(changes: readonly FileChange[], blobs: Blobs, countsAsTest = isTest): TestChanges {
  const parts: TestChanges = {
    edited: [],
    added: [],
    touched: new Set(),
    touchesInline: false,
    addedText: '',
    code: [],
    toOldTests: [],
    toOldCode: [],
  };
  const addTests = (path: string, before: string, after: string): void => {
    const old = new Set(before.split('\n'));
    parts.touched.add(path);
    parts.addedText += `${after
      .split('\n')
      .filter((line) => !old.has(line))
      .join('\n')}\n`;
  };
  const folders = netEntries(changes).filter((change) => isAboutFolder(change) && change.after === null);

  for (const change of netChanges(changes)) {
    const { path } = change;
    const [back] = reversed([change]) as [FileChange];
    const before = textIn(blobs, change.before);
    const after = textIn(blobs, change.after);
    // A new test may bear a name that no runner looks for.
    const isNewTest = change.before === null && isTestProgram(path, withoutTests(path, after));
    if (countsAsTest(path) || isNewTest) {
      addTests(path, before, after);
      parts.toOldTests.push(back);
      if (change.before !== null) parts.edited.push(path);
      else if (isTestProgram(path, after)) parts.added.push(path);
      continue;
    }
    if (CODE.test(path))
      parts.code.push({ path, before: withoutTests(path, before), after: withoutTests(path, after) });
    const oldTests = inlineTestsOf(path, before).join('');
    const newTests = inlineTestsOf(path, after).join('');
    const isGrafted = oldTests !== newTests && change.before !== null && change.after !== null;
    parts.toOldCode.push(isGrafted ? { ...back, after: blobs.put(withTestsOf(path, before, after)) } : back);
    if (oldTests === newTests) continue;
    addTests(path, oldTests, newTests);
    parts.touchesInline ||= oldTests !== '';
    if (losesInlineTests(path, before, after)) parts.edited.push(path);
    if (isGrafted) parts.toOldTests.push({ ...back, after: blobs.put(withTestsOf(path, after, before)) });
  }
  for (const list of [parts.toOldTests, parts.toOldCode]) if (list.length > 0) list.unshift(...reversed(folders));
  return parts;
}

/** Empty for what is no text. */
export function textIn(blobs: Blobs, hash: string | null): string {
  const bytes = hasBytes(hash) ? blobs.find(hash) : undefined;
  return !bytes || isBinary(bytes) ? '' : bytes.toString();
}
