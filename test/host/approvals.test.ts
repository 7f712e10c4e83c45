import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { Approvals } from '../../src/extension/dialogs/approvals';
import { until } from '../support/editor-until';
import { workspace } from './stage';

// The editor refuses modals here, and no real click can be timed to the millisecond, so the test answers in its place.
describe('an approval that cannot have been seen', () => {
  const real = vscode.window.showWarningMessage;
  const request = (id: string) =>
    ({ id, kind: 'delete', path: id, taskId: 'a', runId: 'r', runName: 'Job', workspace }) as never;
  let modals: { buttons: string[]; question: string; press(title: string): void }[];
  let approvals: Approvals;
  let answers: string[];
  const ask = (asked) =>
    void approvals.ask(asked, new AbortController().signal).then(({ decision }) => answers.push(decision));

  function answering(atOnce?: string) {
    [modals, answers] = [[], []];
    approvals = new Approvals({ show() {} } as never, { soon() {} } as never);
    vscode.window.showWarningMessage = ((question, _options, ...items) =>
      new Promise((resolve) => {
        const press = (wanted: string) => resolve(items.find(({ title }) => title === wanted));
        if (modals.push({ question, press, buttons: items.map(({ title }) => title) }) === 1 && atOnce) press(atOnce);
      })) as never;
  }
  after(() => (vscode.window.showWarningMessage = real));

  for (const title of ['Approve', 'Approve for This Run', 'Skip Step']) {
    it(`is asked again after an instant ${title}`, async () => {
      answering(title);
      ask(request('a'));
      await until(() => modals.length === 2);
      assert.deepEqual(answers, []);
      assert.match(modals[1].question, /did not count/);
      assert.deepEqual(modals[1].buttons, ['Show Details', 'Approve', 'Approve for This Run', 'Skip Step', 'Deny']);
      modals[1].press('Deny');
      await until(() => answers.length > 0);
      assert.deepEqual(answers, ['deny']);
    });
  }

  it('is not taken from a row that has just moved under the pointer', async () => {
    answering();
    const requests = [request('a'), request('b')];
    requests.forEach(ask);
    await sleep(800);
    approvals.approveRow(requests[0]);
    await new Promise(setImmediate);
    approvals.approveRow(requests[1]);
    await new Promise(setImmediate);
    assert.deepEqual([answers, approvals.pending], [['approve'], [requests[1]]]);
  });
});
