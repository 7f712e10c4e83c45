// What the user has yet to be told about the store's file. It is kept for the process, as a run and a view use different stores.

import { remembered } from '../base/maps';
import { messageOf } from '../base/text';
import { memoryPath } from './memory-path';

/** By file, whether each notice has been taken. */
const byFile = new Map<string, Map<string, boolean>>();
const notices = (): Map<string, boolean> => remembered(byFile, memoryPath(), () => new Map<string, boolean>());

export function tell(notice: string): void {
  remembered(notices(), notice, () => false);
}

/** For a run, which must go on: what `work` throws becomes a notice. */
export function orNotice<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    return void tell(messageOf(error));
  }
}

/** Each notice is given once. */
export function takeNotices(): string[] {
  const fresh = [...notices()].flatMap(([notice, isTaken]) => (isTaken ? [] : notice));
  for (const notice of fresh) notices().set(notice, true);
  return fresh;
}
