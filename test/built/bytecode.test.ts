import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import Module from 'node:module';
import { dirname, join } from 'node:path';
import { Script } from 'node:vm';
import { CLI } from './project';

describe("the command's bytecode", () => {
  it('is accepted by the Node that built it', () => {
    const dist = dirname(CLI);
    const source = Module.wrap(readFileSync(join(dist, 'command.js'), 'utf8'));
    const cachedData = readFileSync(join(dist, `command-${process.version}-${process.platform}-${process.arch}.bin`));
    assert.equal(new Script(source, { cachedData }).cachedDataRejected, false);
  });
});
