import { posix } from 'node:path';
import { changeOf, type FileChange, FOLDER_HASH } from '../../workspace/checkout/changes';
import type { RunEvent, UnitId } from './events';
import { type RecordedChange, type RunState, unitOf, type UnitState, update } from './state';

/** The part of the reducer that keeps the record of changes: which were made, by whom, and which still stand. */
export function applyToChanges(run: RunState, unit: UnitState | undefined, event: RunEvent): void {
  switch (event.type) {
    case 'file-changed':
    case 'folder-changed': {
      const { step, unit: name, beside, change } = event;
      const authors: UnitId[] = [{ step, unit: name }, ...(beside ?? [])];
      for (const made of [...foldersOfVersion1(change), change]) {
        if (!run.isMadeByRun.has(made.path)) run.isMadeByRun.set(made.path, made.before === null);
        add(
          run,
          authors.map((id) => unitOf(run, id)),
          { ...made, ...(beside && { sharedWith: authors }) },
        );
      }
      return;
    }
    case 'copy-changed':
      if (unit && (event.isFresh || !unit.draft)) unit.draft = [];
      return event.changes.forEach((change) => unit?.draft?.push(change));
    case 'unit-started':
    case 'unit-ended':
      return update(unit, { draft: undefined });
    case 'changes-discarded':
      return event.changes.forEach((change) => add(run, [unit], { ...change, reverted: true }));
    case 'work-withdrawn':
      return unit?.unlanded?.forEach((change) => add(run, [unit], { ...change, reverted: true }));
    case 'index-changed':
      for (const change of event.changes) for (const list of [run.staged, unit?.staged]) list?.push(change);
      return;
    case 'ignored-vanished':
      for (const file of event.files) run.vanished.push({ ...file, step: event.step, unit: event.unit });
      return;
    case 'files-restored':
      run.vanished = run.vanished.filter(({ step, unit: name }) => step !== event.step || name !== event.unit);
      if (unit) unit.staged = [];
      return mark(unit?.changes ?? [], [...event.paths, ...(event.folders ?? [])], { reverted: true });
    case 'run-undone': {
      if (event.whole) run.vanished = [];
      const paths = new Set(event.paths);
      const mixes = new Map(Object.entries(event.mixes ?? {}));
      for (const change of run.changes) {
        if (!paths.has(change.path) || (change.reverted && !change.isUndone)) continue;
        Object.assign(change, { reverted: true, isUndone: true, undoneFrom: mixes.get(change.path) });
      }
      return;
    }
    case 'run-reapplied':
      return mark(
        run.changes.filter(({ isUndone }) => isUndone),
        event.paths,
        { reverted: false, isUndone: false, undoneFrom: undefined },
      );
    case 'work-reverted':
      return mark(run.changes, event.paths, { reverted: true, isDismissed: true });
    default:
  }
}

function add(run: RunState, units: (UnitState | undefined)[], change: RecordedChange): void {
  run.changes.push(change);
  for (const unit of units) unit?.changes.push(change);
}

function mark(changes: RecordedChange[], paths: string[], marks: Partial<RecordedChange>): void {
  const wanted = new Set(paths);
  for (const change of changes) if (wanted.has(change.path)) Object.assign(change, marks);
}

/** Version 1 of the journal names the folders that were made for a file on that file's change. */
function foldersOfVersion1({ path, madeFolder }: FileChange): FileChange[] {
  const folders: FileChange[] = [];
  for (
    let folder = posix.dirname(path);
    madeFolder && `${folder}/`.startsWith(`${madeFolder}/`);
    folder = posix.dirname(folder)
  ) {
    folders.unshift(changeOf(folder, undefined, { hash: FOLDER_HASH }));
  }
  return folders;
}
