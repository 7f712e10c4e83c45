import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { execFile } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { makeFolder, writeFiles } from '../support/folders';
import { startScriptedServer } from '../support/scripted-server';

/** A code example of the manual, saved as a module that imports this source tree as `darn`. */
function example(holding: string) {
  const blocks = [...readFileSync('docs/library.md', 'utf8').matchAll(/^```js\n([^]*?)^```/gm)].map(([, code]) => code);
  const code = blocks.find((block) => block.includes(holding));
  const source = JSON.stringify(resolve('src/index.ts'));
  const body = code.replace(
    /import (\{.*\}) from 'darn'/,
    (_, names) => `const ${names} = createRequire(import.meta.url)(${source})`,
  );
  const text = `import { createRequire } from 'node:module';\n${body}`;
  return join(makeFolder({ 'example.mjs': text }), 'example.mjs');
}

describe('the examples of the library', () => {
  it('run a pipeline', async () => {
    const server = await startScriptedServer(() => 'Hello.');
    writeFiles(process.env.DARN_HOME, {
      'config.json': JSON.stringify({ providers: { p: server.provider }, models: ['p/m'] }),
    });
    const { stdout } = await promisify(execFile)(process.execPath, ['--import', 'tsx', example('runPipeline')]);
    server.close();
    assert.equal(stdout.trim(), 'succeeded Hello.');
  });

  it('repair an agent of one’s own, and stop at a spent quota', async () => {
    const { runAll } = await import(pathToFileURL(example('runAll')).href);
    const models = [];
    const callLLM = async (prompt, { model } = {}) => {
      models.push(model);
      if (prompt.startsWith('b')) throw new Error('429 insufficient_quota');
      return prompt === 'a' ? 'Not JSON.' : '{"summary": "Mended."}';
    };
    const { summaries, skipped, stoppedBecause } = await runAll(['a', 'b', 'c'], callLLM);
    assert.deepEqual([summaries, skipped, models], [['Mended.'], 1, [undefined, undefined, undefined, 'spare']]);
    assert.match(stoppedBecause, /quota/);
  });
});
