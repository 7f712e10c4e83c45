import assert from 'node:assert/strict';
import { listPipelines } from '../../src/core/pipeline/catalog';
import { copyExample } from '../support/editor';
import { edit, play } from '../support/play';

describe('The example project', () => {
  it('has pipelines with no problems', () => {
    const own = listPipelines(copyExample()).filter(({ builtIn }) => !builtIn);
    assert.deepEqual(
      own.map(({ id, problems }) => [id, problems]),
      [
        ['explain', []],
        ['fix-and-describe', []],
      ],
    );
  });

  it('has one failing test, which a change of one character mends', async () => {
    const primary = [edit('src/cart.js', 'price + item', 'price * item')];
    const run = await play({ pipeline: 'fix-and-describe', workspace: copyExample(), primary });
    assert.match(run.requests[0].raw, /test\/cart\.test\.js:\d+: /);
    assert.deepEqual([run.result.status, run.strategies()], ['succeeded', []]);
  });
});
