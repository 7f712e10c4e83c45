import { cpSync, existsSync, readdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { launchBrowser } from '../launch/browser.mjs';
import { quietSettings, startCodeServer, writeSettings } from '../launch/code-server.mjs';
import { example, root, vsix } from '../launch/project.mjs';
import { isolatedEnv } from './editor-env';
import { EditorWindow } from './editor-window';
import { makeFolder, readFiles, writeFiles, type Files } from './folders';

export type { EditorWindow };
export type Editor = Awaited<ReturnType<typeof startEditor>>;

export interface EditorOptions {
  /** Added to an environment with no keys, a scratch DARN_HOME and a scratch BUFF_MEMORY_DIR. */
  env?: Record<string, string | undefined>;
  /** User settings for every window. */
  settings?: object;
  /** Turns workspace trust on, so that a folder opens in Restricted Mode. */
  workspaceTrust?: boolean;
  /** Folders of further extensions. */
  extensions?: string[];
  viewport?: WindowOptions['viewport'];
}

export interface WindowOptions {
  /** Darn's config.json. Giving it first empties DARN_HOME and the lesson store. */
  config?: object;
  settings?: object;
  theme?: keyof typeof THEMES;
  viewport?: { width: number; height: number };
}

const THEMES = { dark: 'Dark Modern', light: 'Light Modern', contrast: 'Default High Contrast' };
const SLOW_MACHINE_MS = 180_000;

/**
 * One editor for the enclosing `describe`. A window stays open for the next test, since a new one takes seconds.
 * A test that fails leaves a screenshot. Since a busy workbench can drop a click, it gets one more try, and says so.
 */
export function useEditor(options?: EditorOptions): Editor {
  const editor = {} as Editor;
  before(async function () {
    this.timeout(SLOW_MACHINE_MS);
    Object.assign(editor, await startEditor(options));
  });
  beforeEach(function () {
    this.currentTest!.timeout(Math.max(this.currentTest!.timeout(), SLOW_MACHINE_MS));
    this.currentTest!.retries(Number(process.env.CLICK_RETRIES ?? 1));
  });
  afterEach(async function () {
    const { state, title } = this.currentTest!;
    const path = join(root, '.vscode-test', 'failures', `${title.replace(/\W+/g, '-').slice(0, 100)}.png`);
    if (state === undefined) console.log(`    Failed once, and is tried again: ${title}`);
    if (state === 'passed') return;
    await editor.windows.at(-1)?.screenshot(path);
    await editor.closeWindows();
  });
  after(() => editor.stop?.());
  return editor;
}

/** code-server with darn.vsix installed, and a browser. One of these serves any number of windows. */
export async function startEditor({ env, settings, workspaceTrust, extensions = [], viewport }: EditorOptions = {}) {
  if (!existsSync(vsix)) throw new Error('There is no darn.vsix. Run "npm run package" first.');
  const profile = makeFolder();
  for (const folder of extensions) cpSync(folder, join(profile, 'extensions', basename(folder)), { recursive: true });
  const fullEnv = { ...process.env, ...(await isolatedEnv()), ...env };
  const [home, memory] = [fullEnv.DARN_HOME, fullEnv.BUFF_MEMORY_DIR];
  const args = workspaceTrust ? [] : ['--disable-workspace-trust'];
  const server = await startCodeServer({ profile, vsix, env: fullEnv, args });
  const browser = await launchBrowser().catch(async (error) => {
    await server.stop();
    throw error;
  });
  // One browser profile, so that the workbench's scripts are fetched and compiled once.
  const context = await browser.newContext({ reducedMotion: 'reduce' });
  context.setDefaultTimeout(60_000);
  // With no GPU, a spinner keeps the browser drawing all the time.
  await context.addInitScript(`
    const still = new CSSStyleSheet();
    still.replaceSync('.codicon, .progress-bit { animation: none !important }');
    document.adoptedStyleSheets.push(still);
  `);
  const windows: EditorWindow[] = [];

  function setSettings({ theme = 'dark', settings: more }: Pick<WindowOptions, 'theme' | 'settings'>) {
    writeSettings(profile, {
      ...quietSettings,
      'security.workspace.trust.startupPrompt': 'never',
      'workbench.welcomePage.walkthroughs.openOnInstall': false,
      // A tab that opens late would close the palette under the pointer.
      'workbench.quickOpen.closeOnFocusLost': false,
      'workbench.colorTheme': THEMES[theme],
      'editor.cursorBlinking': 'solid',
      'editor.minimap.enabled': false,
      // One TypeScript server starts in half the time of two.
      'typescript.tsserver.useSyntaxServer': 'never',
      ...settings,
      ...more,
    });
  }

  function configure(config: object) {
    [home, memory].forEach(empty);
    writeFiles(home, { 'config.json': JSON.stringify(config) });
  }

  async function closeWindows() {
    for (const window of windows.splice(0)) await window.close();
  }

  return {
    /** DARN_HOME. */
    home,
    /** BUFF_MEMORY_DIR. */
    memory,
    windows,
    /** Replaces the user settings. An open window takes them when it is reloaded. */
    setSettings,
    /** Empties DARN_HOME and the lesson store, and writes config.json. */
    configure,
    closeWindows,
    /** Opens a folder, a .code-workspace file or nothing, in place of the last window. */
    async open(path?: string, options: WindowOptions = {}) {
      await closeWindows();
      if (options.config) configure(options.config);
      setSettings(options);
      const window = new EditorWindow(await context.newPage());
      windows.push(window);
      await window.page.setViewportSize(options.viewport ?? viewport ?? { width: 1280, height: 800 });
      await window.load(server.address(path));
      if (path?.endsWith('.code-workspace')) await window.showsItsFolders();
      return window;
    },
    async stop() {
      await closeWindows();
      await browser.close();
      await server.stop();
    },
  };
}

export const exampleFiles = () => readFiles(example);

/** A scratch copy of the example project, with `files` added. */
export function copyExample(files: Files = {}) {
  const folder = join(makeFolder(), 'example');
  cpSync(example, folder, { recursive: true });
  writeFiles(folder, files);
  return folder;
}

export function empty(folder: string) {
  for (const name of readdirSync(folder)) rmSync(join(folder, name), { recursive: true, maxRetries: 3 });
}
