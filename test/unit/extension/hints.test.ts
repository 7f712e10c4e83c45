import assert from 'node:assert/strict';
import { getFailureLessonStore } from '../../../src/core/lessons/store';
import { readRun } from '../../../src/core/run/history';
import { hintOf } from '../../../src/extension/hints';
import { makeFolder } from '../../support/folders';
import { faults } from '../../support/scripted-server';
import { asker, play, type Scene } from '../../support/play';

const ending = (scene: Scene) => async () => (await play(scene)).result.error;

const CASES: [string, () => unknown, RegExp][] = [
  ['a failed run', ending({ steps: [{ run: 'exit 1', maxRepairs: 0 }] }), /^Retry Failed/],
  ['a cancelled run', ending({ steps: [asker], signal: AbortSignal.abort() }), /^Resume Run/],
  ['a project with no tests', ending({ pipeline: 'fix-failing-tests' }), /Fix Failing Tests/],
  ['a run that is gone', () => readRun(makeFolder(), 'gone'), /Runs view/],
  ['a lesson that is gone', () => getFailureLessonStore().getLesson('gone'), /deleted/],
  ['a spent quota', ending({ steps: [asker], primary: [faults.quota] }), /^Add credit/],
];

describe('A hint in the editor', () => {
  for (const [what, fail, hint] of CASES) {
    it(`needs no terminal for ${what}`, async () => {
      const error = await Promise.resolve()
        .then(fail)
        .catch((thrown) => thrown);
      assert.match(hintOf(error), hint);
    });
  }
});
