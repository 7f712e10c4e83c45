import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { makeFolder } from '../support/folders';
import { homeFor, timeProcess, timeStep } from './command';
import { startProvider } from './provider';
import { median, type Row } from './row';

const FILES = 884;
const pass = {
  agent: 'ask',
  forEach: 'in/*',
  concurrency: 8,
  prompt: 'Summarise this file.\n{{file.text}}',
  saveAs: 'out/{{file.path}}.md',
};

/** Whole processes of the built command, beside the plain script. The two take turns, so both meet the same machine. */
export async function* measureProcesses(): AsyncGenerator<Row> {
  const instant = await startProvider();
  const one = await alternate(
    9,
    () => darn(instant.url, { agent: 'ask', prompt: 'Say hello.' }),
    () => script(instant.url, 'one'),
  );
  yield versus('Start and one call', one, 0.5);

  const batch = await alternate(
    5,
    () => darn(instant.url, pass, FILES),
    () => script(instant.url, 'all', FILES),
  );
  yield versus(`${FILES} files, instant provider`, batch, 0.7);

  const large = await darn(instant.url, pass, 10 * FILES);
  const growth = large.seconds / batch.darn;
  yield {
    measure: '8,840 files',
    result: `${large.seconds.toFixed(1)} s (${growth.toFixed(1)} × the time of ${FILES}), ${large.mib} MiB`,
    target: 'at most 11 ×, under 200 MiB',
    isMet: growth <= 11 && large.mib < 200 && large.saved === 10 * FILES,
  };

  const narrow = await startProvider({ slots: 4, delayMs: 40 });
  const [ours, theirs] = [await darn(narrow.url, pass, FILES), await script(narrow.url, 'all', FILES)];
  const ideal = (FILES * 0.04) / 4;
  yield {
    measure: `${FILES} files, 4 slots of 40 ms`,
    result: `${ours.seconds.toFixed(1)} s (${(ours.seconds / ideal).toFixed(2)} × the ideal), ${ours.saved} saved; script ${theirs.seconds.toFixed(1)} s, ${theirs.saved} saved`,
    target: `at most 1.08 × ${ideal} s`,
    isMet: ours.seconds <= 1.08 * ideal && ours.saved === FILES,
  };

  const [first, second] = [await firstRequest('A'), await firstRequest('B')];
  const shared = [...first].findIndex((character, index) => character !== second[index]);
  const { tools, messages } = JSON.parse(first);
  const isStable = shared > JSON.stringify(messages[0]).length && second.includes(JSON.stringify(tools));
  yield {
    measure: "A writer's first request",
    result: `${(first.length / 1000).toFixed(1)} kB; tools and system prompt ${isStable ? 'the same' : 'differ'} between runs`,
    target: 'under 4 kB, stable prefix',
    isMet: first.length < 4000 && isStable,
  };

  const printing = (mb) => ({
    run: `node -e "for (let n = 0; n < ${mb}; n++) require('fs').writeSync(1, 'a line of text\\n'.repeat(66667))"`,
  });
  const [little, much] = [await darn(instant.url, printing(100)), await darn(instant.url, printing(1000))];
  yield {
    measure: 'A command that prints 1 GB',
    result: `${much.mib} MiB, against ${little.mib} MiB for 100 MB`,
    target: 'flat',
    isMet: much.mib < 1.25 * little.mib,
  };
}

async function firstRequest(prompt: string) {
  const { url, seen } = await startProvider();
  await darn(url, { agent: 'writer', prompt });
  return seen.first;
}

function darn(baseUrl: string, step: object, files = 0) {
  return onFiles(files, (cwd) => timeStep(cwd, homeFor(baseUrl), step));
}

function script(baseUrl: string, job: string, files = 0) {
  return onFiles(files, (cwd) => timeProcess(cwd, [join(__dirname, 'plain-script.mjs'), baseUrl, job]));
}

async function onFiles(files: number, time: (cwd: string) => ReturnType<typeof timeProcess>) {
  const cwd = makeFolder(
    Object.fromEntries(Array.from({ length: files }, (_, n) => [`in/${n}.txt`, `Line ${n} of a file.\n`.repeat(50)])),
  );
  const cost = await time(cwd);
  const outputs = existsSync(join(cwd, 'out')) ? readdirSync(join(cwd, 'out'), { recursive: true }) : [];
  return { ...cost, saved: outputs.filter((name) => name.endsWith('.md')).length };
}

async function alternate(times: number, ours, theirs) {
  const pairs = [];
  for (let n = 0; n < times; n++) pairs.push([(await ours()).seconds, (await theirs()).seconds]);
  return { darn: median(pairs.map((pair) => pair[0])), script: median(pairs.map((pair) => pair[1])) };
}

function versus(measure: string, seconds: { darn: number; script: number }, most: number): Row {
  const ratio = seconds.darn / seconds.script;
  const result = `${seconds.darn.toFixed(2)} s; script ${seconds.script.toFixed(2)} s (${ratio.toFixed(2)} ×)`;
  return { measure, result, target: `at most ${most.toFixed(1)} × the script`, isMet: ratio <= most };
}
