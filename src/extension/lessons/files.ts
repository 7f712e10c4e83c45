import * as vscode from 'vscode';

const changed = new vscode.EventEmitter<vscode.FileChangeEvent[]>();

async function text(): Promise<typeof import('./text')> {
  const loaded = await import('./text');
  loaded.keepFresh((uri) => changed.fire([{ type: vscode.FileChangeType.Changed, uri }]));
  return loaded;
}

const refuse = (): never => {
  throw vscode.FileSystemError.NoPermissions('Use the Lessons view for that.');
};

/** Each lesson as a page to read and as a file to edit, with its id as the query. Saving the file changes the lesson. */
export const lessonFiles: vscode.FileSystemProvider = {
  onDidChangeFile: changed.event,
  watch: () => new vscode.Disposable(() => {}),
  stat: async (uri) => (await text()).statLesson(uri),
  readFile: async (uri) => (await text()).readLesson(uri),
  writeFile: async (uri, bytes) => (await text()).writeLesson(uri, bytes),
  readDirectory: () => [],
  createDirectory: () => {},
  delete: refuse,
  rename: refuse,
};
