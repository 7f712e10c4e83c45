import { join } from 'node:path';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Editor, WindowOptions } from '../support/editor';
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
}

/** A window on a new folder with the Darn side bar open. */
export async function openScene(editor: Editor, { providers = {}, steps, files, folder, config, ...options }: Scene) {
  const names = Object.keys(providers);
  const started = await Promise.all(Object.values(providers).map(startScriptedServer));
  const root = folder ?? makeFolder();
  writeFiles(root, { ...(steps && { '.darn/pipelines/job.yaml': JSON.stringify({ name: 'Job', steps }) }), ...files });
  const window = await editor.open(root, {
    ...options,
    config: {
      providers: Object.fromEntries(names.map((name, index) => [name, started[index].provider])),
      models: names.map((name) => `${name}/coder`),
      learn: false,
      ...config,
    },
  });
  await window.openDarn();
  return {
    window,
    root,
    requests: Object.fromEntries(names.map((name, index) => [name, started[index].requests])),
    read: (path: string) => readFileSync(join(root, path), 'utf8'),
    async run(name = 'Job') {
      await window.command('Darn: Run Pipeline');
      await window.pick(name);
    },
    /** Waits until the run called `name` shows `status`. */
    ended: (status: string, name = 'Job') => window.row('Runs', new RegExp(`^${name}.*${status}`)).waitFor(),
  };
}

/** Waits for something that no locator can see, such as a file. */
export async function until(holds: () => unknown) {
  const deadline = Date.now() + 60_000;
  while (!(await holds())) {
    if (Date.now() > deadline) throw new Error(`This never held: ${holds}`);
    await sleep(100);
  }
}
