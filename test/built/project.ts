import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join, resolve } from 'node:path';
import { text as readText } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Files, makeFolder } from '../support/folders';
import { type SeenRequest, startScriptedServer, type Turn } from '../support/scripted-server';

export const ROOT = resolve(__dirname, '../..');
export const CLI = join(ROOT, 'dist', 'cli.js');

export interface Setting {
  /** The steps of the pipeline `job`. */
  steps?: object[];
  files?: Files;
  config?: object;
  script?: (request: SeenRequest) => Turn | Promise<Turn>;
}

export const ASK = { id: 'ask', agent: 'ask', prompt: 'Say hello.' };
export const NEVER: Turn = { delayMs: 600_000 };

/** A writer whose work passes once `a.txt` says "good". */
export const CHECKED = {
  steps: [{ id: 'mend', agent: 'writer', prompt: 'Mend a.txt.', check: 'node check.js' }],
  files: {
    'a.txt': 'old\n',
    'check.js': `if (require('fs').readFileSync('a.txt', 'utf8') !== 'good\\n') { console.log('not good yet'); process.exit(1); }`,
  },
};

export const edit = (from: string, to: string): Turn => ({
  tools: [
    ['read_file', { path: 'a.txt' }],
    ['edit_file', { path: 'a.txt', old_text: from, new_text: to }],
  ],
});

/** A wrong edit, and after the failed check the right one. */
export const REPAIR = [edit('old', 'bad'), 'Edited.', edit('bad', 'good'), 'Mended.'];

/** A workspace, a home and a scripted provider, and ways to run the built command on them. */
export async function makeProject({ steps = [ASK], files, config, script = () => 'Hello.' }: Setting = {}) {
  if (!existsSync(CLI)) throw new Error('Run `npm run build` first.');
  const server = await startScriptedServer(script);
  const cwd = makeFolder({ '.darn/pipelines/job.yaml': JSON.stringify({ name: 'The job', steps }), ...files });
  const settings = { providers: { test: server.provider }, models: ['test/scripted'], learn: false, ...config };
  const home = makeFolder({ 'config.json': JSON.stringify(settings) });
  const origin = await (nowhere ??= startEmptyServer());
  // The user's keys stay out, and the two default addresses lead to a server that has nothing.
  const kept = Object.entries(process.env).filter(([name]) => /^(path|pathext|systemroot|comspec|te?mp)$/i.test(name));
  const env: Record<string, string> = {
    ...(Object.fromEntries(kept) as Record<string, string>),
    DARN_HOME: home,
    BUFF_MEMORY_DIR: join(home, 'memory'),
    OLLAMA_HOST: origin,
    HF_ENDPOINT: origin,
  };
  const start = (...args: string[]) => spawn(process.execPath, [CLI, ...args], { cwd, env });
  const darn = (...args: string[]) => finished(start(...args));
  const json = async (...args: string[]) => withEvents(await darn(...args, '--json'));
  const read = (path: string) => readFileSync(join(cwd, path), 'utf8');
  return { server, cwd, home, env, start, darn, json, read };
}

let nowhere: Promise<string> | undefined;

async function startEmptyServer() {
  const server = createServer((_, response) => response.writeHead(404, { connection: 'close' }).end());
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

export type Project = Awaited<ReturnType<typeof makeProject>>;

export async function finished(child: ReturnType<Project['start']>) {
  const [stdout, stderr, [exit]] = await Promise.all([
    readText(child.stdout),
    readText(child.stderr),
    once(child, 'close'),
  ]);
  return { exit, stdout, stderr };
}

/** Every line must be JSON. */
export function withEvents(output: Awaited<ReturnType<typeof finished>>) {
  const events = output.stdout
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  const { result, error } = events.at(-1);
  return { ...output, events, result, error };
}

export async function until(holds: () => unknown, describe: () => string = () => String(holds)) {
  for (const deadline = Date.now() + 30_000; !(await holds()); await sleep(25)) {
    if (Date.now() > deadline) throw new Error(`Still waiting for ${describe()}`);
  }
}
