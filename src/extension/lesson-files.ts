import * as vscode from 'vscode';

const text = (): Promise<typeof import('./lesson-text')> => import('./lesson-text');

const refuse = (): never => {
  throw vscode.FileSystemError.NoPermissions('Use the Lessons view for that.');
};

/** Each lesson as a file to edit, with its id as the query. Saving the file changes the lesson. */
export const lessonFiles: vscode.FileSystemProvider = {
  onDidChangeFile: new vscode.EventEmitter<vscode.FileChangeEvent[]>().event,
  watch: () => new vscode.Disposable(() => {}),
  stat: async (uri) => ({
    type: vscode.FileType.File,
    ctime: 0,
    mtime: 0,
    size: (await text()).readLesson(uri).length,
  }),
  readFile: async (uri) => (await text()).readLesson(uri),
  writeFile: async (uri, bytes) => (await text()).writeLesson(uri, bytes),
  readDirectory: () => [],
  createDirectory: () => {},
  delete: refuse,
  rename: refuse,
};
