import assert from 'node:assert/strict';
import { classifyToEnvelope } from '../../../src/index';
import { asker, play } from '../../support/play';

describe("an error of the library's caller", () => {
  const broken = {
    onEvent: ({ type }) => assert.notEqual(type, 'called', 'My own slip.'),
    approve: () => Promise.reject(new Error('My own slip.')),
    key: () => Promise.reject(new Error('My own slip.')),
  };
  for (const [name, callback] of Object.entries(broken)) {
    it(`is reported as theirs when it comes from ${name}`, async () => {
      const { message, hint } = await play({ steps: [asker], primary: [''], mode: 'prompt', [name]: callback }).then(
        ({ result }) => result.error,
        (error) => error,
      );
      assert.match(message, new RegExp(`The ${name} function .* threw: My own slip`));
      assert.doesNotMatch(hint, /bug/);
    });
  }

  it('is not laid at the door of Darn by classifyToEnvelope, and its detail is withheld', () => {
    assert.doesNotMatch(JSON.stringify(classifyToEnvelope(new Error('private'))), /Darn|bug|private/);
  });
});
