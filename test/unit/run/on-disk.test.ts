import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { asOnDisk, branchFates, describeTotals, markdownReport, previewUndo } from '../../../src/core';
import { describeState, filesToReview } from '../../../src/extension/review/files';
import { reapplyRun, undoRun } from '../../../src/index';
import { writeFiles } from '../../support/folders';
import { git, makeRepository } from '../../support/git';
import { batch, note, play } from '../../support/play';

/** A file with two hunks of the run's, and a line that only the user edits. */
const textOf = ({ hunks: [one, two], isEdited }) =>
  [one ? 'ONE' : 'one', 'a', 'b', two ? 'TWO' : 'two', 'c', 'd', isEdited ? 'mine' : 'e', ''].join('\n');
const OLD = { hunks: [false, false], isEdited: false };
const NEW = { hunks: [true, true], isEdited: false };
const PATHS = ['a.txt', 'b.txt'];

const changed = (workspace?: string) =>
  play({
    workspace,
    files: Object.fromEntries(PATHS.map((path) => [path, textOf(OLD)])),
    steps: PATHS.map((path, index) => ({ id: `write${index}`, run: `printf '${textOf(NEW)}' > ${path}` })),
  });

function rowFor({ hunks, isEdited }, isKept: boolean) {
  const left = hunks.filter(Boolean).length;
  if (left === 0) return isEdited ? 'put back, then edited' : 'put back';
  if (isEdited) return isKept ? 'kept, then edited' : 'changed, then edited';
  if (left === 1) return isKept ? 'kept in part' : 'partly put back';
  return isKept ? 'kept' : 'changed';
}

describe('A run as its files have it', () => {
  it('is true of the bytes after any keeping, reverting, editing, undoing and reapplying', async () => {
    const action = fc.record({
      verb: fc.constantFrom('keep', 'first hunk', 'second hunk', 'edit', 'redo', 'revert', 'undo', 'reapply'),
      path: fc.constantFrom(...PATHS),
    });
    const property = fc.asyncProperty(fc.array(action, { minLength: 25, maxLength: 25 }), async (actions) => {
      const { workspace, state } = await changed();
      const model = Object.fromEntries(PATHS.map((path) => [path, { now: NEW, replaced: NEW, isKept: false }]));
      for (const { verb, path } of actions) {
        const file = model[path];
        const [one, two] = file.now.hunks;
        const byHand = {
          'first hunk': { ...file.now, hunks: [!one, two] },
          'second hunk': { ...file.now, hunks: [one, !two] },
          edit: { ...file.now, isEdited: !file.now.isEdited },
          redo: NEW,
        }[verb];
        if (byHand) writeFiles(workspace, { [path]: textOf((file.now = byHand)) });
        if (verb === 'keep') file.isKept = true;
        if (verb === 'revert' || verb === 'undo') {
          await undoRun({ workspace, paths: verb === 'revert' ? [path] : undefined });
          for (const each of verb === 'revert' ? [file] : Object.values(model)) {
            if (!each.now.isEdited && each.now.hunks.includes(true))
              Object.assign(each, { replaced: each.now, now: OLD });
          }
        }
        if (verb === 'reapply') {
          await reapplyRun({ workspace, paths: [path] });
          if (textOf(file.now) === textOf(OLD)) Object.assign(file, { now: file.replaced, replaced: NEW });
        }
        const run = await asOnDisk(state());
        assert.deepEqual(
          filesToReview(run.changes).map((row) => [
            readFileSync(join(workspace, row.path), 'utf8'),
            describeState(row, model[row.path].isKept),
          ]),
          Object.values(model).map(({ now, isKept }) => [textOf(now), rowFor(now, isKept)]),
        );
        if (run.undone) assert.ok(Object.values(model).every(({ now }) => !now.hunks.includes(true)));
      }
    });
    await fc.assert(property, { seed: 29, numRuns: 16, endOnFailure: true });
  });

  it('stays undone when a later run makes the same change', async () => {
    const { workspace, state, result, files } = await changed();
    await undoRun({ workspace });
    await changed(workspace);
    assert.equal((await asOnDisk(state())).undone, true);
    assert.deepEqual((await undoRun({ workspace, runId: result.runId })).restored, []);
    assert.equal(files()['a.txt'], textOf(NEW));
  });

  it('counts work that was put back apart, and forgets that once it is redone', async () => {
    const { workspace, state, resume } = await play({ ...batch(3), primary: note });
    await undoRun({ workspace, paths: ['out/in/1.txt'] });
    assert.match(markdownReport(await asOnDisk(state())), /: 2 done, 1 put back;/);
    await resume();
    assert.match(state().notices.join(), /has since been reverted/);
    await resume({ redo: true });
    assert.deepEqual(state().notices, []);
    assert.match(describeTotals(await asOnDisk(state())), /^3 done;/);
  });

  it('says what an undo would do, and does none of it', async () => {
    const { workspace, state, files } = await changed();
    const edits = { 'a.txt': textOf({ ...NEW, hunks: [true, false] }), 'b.txt': textOf({ ...NEW, isEdited: true }) };
    writeFiles(workspace, edits);
    const { restored, problems } = await previewUndo(await asOnDisk(state()), undefined);
    assert.deepEqual([restored, problems.map(({ path }) => path)], [['a.txt'], ['b.txt']]);
    assert.deepEqual(
      PATHS.map((path) => files()[path]),
      Object.values(edits),
    );
    const undone = await undoRun({ workspace });
    assert.deepEqual([undone.restored, undone.problems], [restored, problems]);
  });

  it("has from git what became of a backlog's branches, and takes none for merged that is only checked out", async () => {
    const workspace = makeRepository({ 'a.txt': '' });
    const steps = [{ forEach: { run: 'printf "a\\nb\\nc\\nd"' }, run: 'touch {{item}}.md' }];
    const { state } = await play({ workspace, steps, branch: 'to/{{item}}' });
    git(workspace, 'merge', 'to/a');
    git(workspace, 'branch', '-D', 'to/b');
    assert.deepEqual(Object.fromEntries(await branchFates(state())), { 'to/a': 'merged', 'to/b': 'deleted' });
    git(workspace, 'checkout', 'to/c');
    assert.equal((await branchFates(state())).has('to/c'), false);
  });
});
