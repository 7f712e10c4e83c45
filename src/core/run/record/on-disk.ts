import { pacer } from '../../base/time';
import {
  afterOf,
  beforeOf,
  hasBytes,
  isLinkVersion,
  isSameVersion,
  netChanges,
} from '../../workspace/checkout/changes';
import { hashOf } from '../../workspace/checkout/blobs';
import { editsBetween, hunksIn, hunksOfMix } from '../../workspace/checkout/hunks';
import { readVersion } from '../../workspace/checkout/versions';
import { statOf } from '../../workspace/files/disk';
import { listRunIds, readRun, type RunRef, runFolder } from './history';
import { blobsIn } from './journal';
import { type Condition, type RecordedChange, type RunState, standing } from './state';

/** A second write within this time may leave a file's stamps as they were. */
const STAMP_GRAIN_MS = 2000;

/** By a file's last change, so that a run which is looked at every second has only its touched files read again. */
const known = new WeakMap<RecordedChange, { stamp: string; condition: Condition }>();

/**
 * An ended run as its files now have it. The journal knows only of Darn's own undo, and people also revert and redo
 * with git and by hand, so here the bytes say which changes stand.
 */
export async function asOnDisk(run: RunState): Promise<RunState> {
  if (run.status === 'running' || run.job.branch) return run;
  const seen = new Map<RecordedChange, RecordedChange>();
  const pause = pacer();
  for (const history of historiesOf(run.changes)) {
    const condition = rememberedCondition(run, history);
    if (!condition) continue;
    const isBack = condition === 'before' || condition === 'edited-back';
    for (const change of history) seen.set(change, { ...change, condition, reverted: isBack, isUndone: isBack });
    await pause();
  }
  const changes = run.changes.map((change) => seen.get(change) ?? change);
  return { ...run, changes, undone: run.undone && [...seen.values()].every(({ reverted }) => reverted) };
}

/** How a file on disk compares with one change to it. */
export function conditionOf(run: RunRef, file: RecordedChange): Condition {
  try {
    let bytes: Buffer = Buffer.alloc(0);
    const now = readVersion(run.workspace, file.path, (read) => hashOf((bytes = read)));
    if (isSameVersion(now, afterOf(file))) return 'after';
    if (isSameVersion(now, beforeOf(file))) return 'before';
    const isText = [now, beforeOf(file), afterOf(file)].every((one) => hasBytes(one?.hash) && !isLinkVersion(one));
    if (isText) return conditionOfText(run, file, bytes);
  } catch {
    // What cannot be read cannot be vouched for.
  }
  return file.reverted ? 'edited-back' : 'edited';
}

/** Whether someone else changed a file between two of these writes to it. */
function isInterleaved(history: RecordedChange[]): boolean {
  return history.some(({ before }, index) => index > 0 && history[index - 1]?.after !== before);
}

/** Gives the other run, if any, whose standing work a file now holds. */
export function authorsBeside({ workspace, runId }: RunRef): (path: string) => string | undefined {
  const others = listRunIds(workspace)
    .filter((id) => id !== runId)
    .flatMap((id) => {
      try {
        const { job, changes } = readRun(workspace, id);
        return job.branch
          ? []
          : [{ id, versions: new Set(standing(changes).map(({ path, after }) => `${after} ${path}`)) }];
      } catch {
        return [];
      }
    });
  return (path) => {
    const version = `${readVersion(workspace, path)?.hash ?? null} ${path}`;
    return others.find(({ versions }) => versions.has(version))?.id;
  };
}

/** For each file, the changes that the journal has standing, or else those that the user took back. */
function historiesOf(changes: RecordedChange[]): RecordedChange[][] {
  const byPath = new Map<string, RecordedChange[]>();
  for (const change of changes) {
    if (change.reverted && !change.isUndone && !change.isDismissed) continue;
    if (!byPath.get(change.path)?.push(change)) byPath.set(change.path, [change]);
  }
  return [...byPath.values()].map((all) => (standing(all).length > 0 ? standing(all) : all));
}

const authors = new WeakMap<RunState, { at: number; authorOf: ReturnType<typeof authorsBeside> }>();

/** Nothing for a folder, or a file that ended as it began. */
function rememberedCondition(run: RunState, history: RecordedChange[]): Condition | undefined {
  const [file] = netChanges(history);
  const last = history.at(-1);
  if (!file || !last) return undefined;
  const { ino, size, ctimeMs = 0 } = statOf(`${run.workspace}/${file.path}`) ?? {};
  const stamp = [ino, size, ctimeMs, file.reverted].join();
  const earlier = known.get(last);
  if (earlier?.stamp === stamp) return earlier.condition;
  let condition = conditionOf(run, file);
  if (condition === 'mixed' && isInterleaved(history)) condition = 'edited';
  if (file.reverted && !['before', 'edited-back'].includes(condition) && isRedoneLater(run, file.path))
    condition = 'edited-back';
  if (Date.now() - ctimeMs > STAMP_GRAIN_MS) known.set(last, { stamp, condition });
  return condition;
}

/** A run that is undone and started anew often makes the same change, which is then the new run's. */
function isRedoneLater(run: RunState, path: string): boolean {
  let read = authors.get(run);
  if (!read || Date.now() - read.at > STAMP_GRAIN_MS) {
    read = { authorOf: authorsBeside(run), at: Date.now() };
    authors.set(run, read);
  }
  return (read.authorOf(path) ?? '') > run.runId;
}

function conditionOfText({ workspace, runId }: RunRef, file: RecordedChange, bytes: Buffer): Condition {
  const blobs = blobsIn(runFolder(workspace, runId));
  // Line endings count, so that a file which the user has converted is never taken for a mix.
  const lines = (text: Buffer): string[] => text.toString('latin1').split('\n');
  const before = lines(blobs.get(file.before ?? ''));
  const after = lines(blobs.get(file.after ?? ''));
  const now = lines(bytes);
  const edits = editsBetween(before, after);
  const left = hunksOfMix(edits, after, now);
  if (left && left.length < edits.length) return 'mixed';
  if (left || hunksIn(edits, after, now).length > 0) return 'edited';
  const reversals = editsBetween(after, before);
  return file.reverted || hunksIn(reversals, before, now).length === reversals.length ? 'edited-back' : 'edited';
}
