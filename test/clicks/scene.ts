import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Editor, type EditorWindow, empty, WindowOptions } from '../support/editor';
import { until } from '../support/editor-until';
import { type Files, makeFolder, writeFiles } from '../support/folders';
import { startScriptedServer } from '../support/scripted-server';

type Script = Parameters<typeof startScriptedServer>[0];

interface Scene extends WindowOptions {
  /** A scripted provider for each name. Their models are chosen in this order. */
  providers?: Record<string, Script>;
  /** The pipeline "Job". */
  steps?: object[];
  files?: Files;
  /** An existing folder to open in place of a new one. */
  folder?: string;
  /** Opens a workspace of these folders. The paths of `files` begin with them. */
  folders?: string[];
}

/** A window on an otherwise empty folder, with the Darn side bar open. */
export async function openScene(editor: Editor, { providers = {}, steps, files, folder, config, ...options }: Scene) {
  const names = Object.keys(providers);
  const started = await Promise.all(Object.values(providers).map(startScriptedServer));
  const { window, root } = await stage(editor, folder, options, {
    config: {
      providers: Object.fromEntries(names.map((name, index) => [name, started[index].provider])),
      models: names.map((name) => `${name}/coder`),
      learn: false,
      ...config,
    },
    files: { ...(steps && { '.darn/pipelines/job.yaml': JSON.stringify({ name: 'Job', steps }) }), ...files },
  });
  return {
    window,
    root,
    requests: Object.fromEntries(names.map((name, index) => [name, started[index].requests])),
    read: (path: string) => readFileSync(join(root, path), 'utf8'),
    async run(name = 'Job') {
      await window.command('Darn: Run Pipeline');
      await window.pick(name);
    },
    /** Waits until the run called `name` shows `status`. Success is a tick on its row, and a word in its tooltip. */
    async ended(status: string, name = 'Job') {
      const isSuccess = status.startsWith('succeeded');
      const rows = window.view('Runs').locator('.monaco-list-row[aria-level="1"]');
      const row = rows.filter({ hasText: new RegExp(`^${name}${isSuccess ? '' : `.*${status}`}`) });
      const saying = window.page.getByLabel(new RegExp(`^[^\\n]*: ${status}`));
      await (isSuccess ? row.and(saying).filter({ has: window.page.locator('.codicon-pass') }) : row).first().waitFor();
    },
  };
}

/** Each window that can serve another scene with the same options. */
const reusable = new WeakMap<EditorWindow, { root: string; options: string }>();

async function stage(editor: Editor, folder: string | undefined, options: Scene, { config, files }) {
  const { folders } = options;
  const [open] = editor.windows;
  const last = reusable.get(open);
  if (!folder && last?.options === JSON.stringify(options)) {
    const { root } = last;
    await open.tidy();
    await open.openDarn();
    // A request that has just been answered may still be shown.
    const waiting = open.statusItem('to approve');
    await waiting.waitFor({ state: 'detached', timeout: 1500 }).catch(() => open.command('Darn: Stop'));
    await until(async () => !(await open.statusItem(/Darn: \d/).count()));
    for (const name of folders ?? ['']) empty(join(root, name));
    editor.configure(config);
    writeFiles(root, files);
    await open.view('Runs').getByText('No run yet.').waitFor();
    return { window: open, root };
  }
  const root = folder ?? join(makeFolder(), 'example');
  for (const name of folders ?? ['']) mkdirSync(join(root, name), { recursive: true });
  const workspace = folders && { 'all.code-workspace': JSON.stringify({ folders: folders.map((path) => ({ path })) }) };
  writeFiles(root, { ...files, ...workspace });
  const window = await editor.open(folders ? join(root, 'all.code-workspace') : root, { ...options, config });
  if (!folder) reusable.set(window, { root, options: JSON.stringify(options) });
  await window.openDarn();
  // The icon is there from the last window, before the extension's commands and menus are.
  await window.row('Pipelines', /./).waitFor();
  return { window, root };
}
