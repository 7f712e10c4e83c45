import * as vscode from 'vscode';

/** Darn's MCP server, once for each open folder, since a server is confined to the folder that it starts in. */
export function mcpServers(context: vscode.ExtensionContext): vscode.McpStdioServerDefinition[] {
  const open = vscode.workspace.isTrusted ? (vscode.workspace.workspaceFolders ?? []) : [];
  const folders = open.filter(({ uri }) => uri.scheme === 'file');
  const { version } = context.extension.packageJSON as { version: string };
  const args = [context.asAbsolutePath('dist/cli.js'), 'mcp'];
  return folders.map(({ name, uri }) => {
    // The editor finds the server to start by its label, so no two may share one.
    const isUnique = folders.filter((other) => other.name === name).length === 1;
    const label = folders.length > 1 ? `Darn (${isUnique ? name : uri.fsPath})` : 'Darn';
    const server = new vscode.McpStdioServerDefinition(
      label,
      process.execPath,
      args,
      { ELECTRON_RUN_AS_NODE: '1' },
      version,
    );
    server.cwd = uri;
    return server;
  });
}
