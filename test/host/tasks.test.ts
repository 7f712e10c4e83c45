import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { commandOf } from '../../src/extension/tasks/command';
import { makeFolder } from '../support/folders';

(process.platform === 'win32' ? describe.skip : describe)("a failed task's command", () => {
  const root = makeFolder({ 'sub dir/say.js': 'console.log(process.env.MODE, ...process.argv.slice(2));' });
  const spelt = (execution) => commandOf({ execution } as never, root, '/bin/bash');
  const output = (execution) => execSync(spelt(execution)!, { cwd: root }).toString().trim();
  const options = { cwd: '${workspaceFolder}/sub dir', env: { MODE: "it's $HOME" } };

  it('runs in its folder, with its variables, in each part of its line', () => {
    assert.equal(output(new vscode.ShellExecution('true && node say.js', options)), "it's $HOME");
    assert.equal(
      output(new vscode.ProcessExecution('node', ['say.js', '$0;', '${workspaceFolder}/a'], options)),
      `it's $HOME $0; ${join(root, 'a')}`,
    );
  });

  it("goes through the user's shell only where it may need that", () => {
    assert.equal(spelt(new vscode.ShellExecution('npm', ['run', 'test'])), 'npm run test');
    assert.equal(output(new vscode.ShellExecution('[[ -d . ]] && echo {a,b}')), 'a b');
  });

  it('is not offered if only the editor can fill it in', () => {
    assert.equal(spelt(new vscode.ShellExecution('node ${file}')), undefined);
  });
});
