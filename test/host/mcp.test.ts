import assert from 'node:assert/strict';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { withStoredKeys } from '../../src/extension/chat/tools';
import { mcpServers } from '../../src/extension/chat/mcp-servers';
import { until } from '../support/editor-until';
import { darn, stage } from './stage';

describe('the MCP server that the editor is given', () => {
  const extension = vscode.extensions.getExtension('darn.darn')!;
  const context = { extension, asAbsolutePath: (path: string) => join(extension.extensionPath, path) } as never;
  const ask = { id: 'a', agent: 'ask', prompt: 'Say hello.' };

  it('is started by the editor, and answers for the open folder', async () => {
    await stage([ask]);
    await darn();
    const id = 'darn.darn/Darn';
    const tools = () => vscode.lm.tools.filter(({ name }) => name.startsWith('mcp_darn'));
    await until(async () => {
      await vscode.commands.executeCommand('workbench.mcp.startServer', id, { waitForLiveTools: true });
      return tools().length === 11;
    });
    try {
      const { name } = tools().find(({ name }) => name.endsWith('list_pipelines'))!;
      const answer = await vscode.lm.invokeTool(name, { input: {}, toolInvocationToken: undefined });
      assert.match(JSON.stringify(answer), /Job/);
    } finally {
      await vscode.commands.executeCommand('workbench.mcp.stopServer', id);
    }
  });

  it('gets a stored key, and not one that has been removed since its last start', async () => {
    await stage([ask]);
    const secrets = new Map([['key.openai', 'stored']]);
    const [server] = mcpServers(context);
    const start = () => withStoredKeys({ secrets } as never, server);
    const { env, cwd } = await start();
    assert.deepEqual([env.OPENAI_API_KEY, cwd], ['stored', server.cwd]);
    secrets.clear();
    assert.equal((await start()).env.OPENAI_API_KEY, undefined);
  });

  it('has a label of its own for each folder on disk', () => {
    const folders = ['file:///a/app', 'file:///b/app', 'file:///c/web', 'memfs:/d'].map((address) => ({
      name: address.split('/').at(-1),
      uri: vscode.Uri.parse(address),
    }));
    const real = Object.getOwnPropertyDescriptor(vscode.workspace, 'workspaceFolders')!;
    // Really adding a folder would restart the extension host.
    Object.defineProperty(vscode.workspace, 'workspaceFolders', { value: folders, configurable: true });
    try {
      assert.deepEqual(
        mcpServers(context).map(({ label }) => label),
        [folders[0].uri.fsPath, folders[1].uri.fsPath, 'web'].map((name) => `Darn (${name})`),
      );
    } finally {
      Object.defineProperty(vscode.workspace, 'workspaceFolders', real);
    }
  });
});
