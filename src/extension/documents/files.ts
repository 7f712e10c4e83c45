import * as vscode from 'vscode';

/** A file that Darn makes up. The editor takes it for changed only if both its time and its size differ. */
export interface MadeFile extends Partial<vscode.FileStat> {
  bytes: Uint8Array;
}

/** Tells the editor to read files again. */
export const fileChanges: vscode.EventEmitter<vscode.FileChangeEvent[]> = new vscode.EventEmitter();

const refuse = (): never => {
  throw vscode.FileSystemError.NoPermissions();
};

/** A file system over `read`, and `write` if given. Unlike a virtual document, a file of one is opened again after a reload. */
export function registerFiles(
  scheme: string,
  read: (uri: vscode.Uri) => Promise<MadeFile>,
  write?: vscode.FileSystemProvider['writeFile'],
): vscode.Disposable {
  const files: vscode.FileSystemProvider = {
    onDidChangeFile: fileChanges.event,
    watch: () => new vscode.Disposable(() => {}),
    async stat(uri) {
      const { bytes, ...stat } = await read(uri);
      return { type: vscode.FileType.File, ctime: 0, mtime: 0, size: bytes.length, ...stat };
    },
    readFile: async (uri) => (await read(uri)).bytes,
    readDirectory: () => [],
    createDirectory: () => {},
    writeFile: write ?? refuse,
    delete: refuse,
    rename: refuse,
  };
  return vscode.workspace.registerFileSystemProvider(scheme, files, { isCaseSensitive: true, isReadonly: !write });
}
