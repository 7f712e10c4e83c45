import * as vscode from 'vscode';

const refuse = (): never => {
  throw vscode.FileSystemError.NoPermissions();
};

/** A file system over `read`. Unlike a virtual document, a file of one is opened again after a reload. */
export function registerReadOnlyFiles(
  scheme: string,
  read: (uri: vscode.Uri) => Promise<Uint8Array>,
): vscode.Disposable {
  const files: vscode.FileSystemProvider = {
    onDidChangeFile: new vscode.EventEmitter<vscode.FileChangeEvent[]>().event,
    watch: () => new vscode.Disposable(() => {}),
    stat: async (uri) => ({ type: vscode.FileType.File, ctime: 0, mtime: 0, size: (await read(uri)).length }),
    readFile: read,
    readDirectory: () => [],
    createDirectory: refuse,
    writeFile: refuse,
    delete: refuse,
    rename: refuse,
  };
  return vscode.workspace.registerFileSystemProvider(scheme, files, { isCaseSensitive: true, isReadonly: true });
}
