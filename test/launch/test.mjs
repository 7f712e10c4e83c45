// `npm test`: every check and every suite. A failure does not stop the suites after it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { install, launch, root } from './project.mjs';

const COUNTING = '--reporter ./test/launch/reporter.cjs';
/** Tests spend much of their time waiting, so three of them keep two cores busy. The slowest files go first. */
const UNIT_AND_BUILT = `npx mocha "test/built/**/*.test.ts" "test/unit/**/*.test.ts" --parallel --jobs 3`;

await launch(async () => {
  install();
  // Packaging checks the types. Linting takes one core for as long as that and the host's tests take the other.
  const linting = runTool('npm run lint');
  const outcomes = [await runTool('npm run package')];
  const isPackaged = outcomes[0].failed === 0;
  if (isPackaged) outcomes.push(await runSuite('npm run test:host'));
  outcomes.push(await linting);
  if (isPackaged) {
    outcomes.push(await runSuite(UNIT_AND_BUILT, COUNTING));
    outcomes.push(await runSuite('npm run test:clicks', `-- ${COUNTING}`));
  }
  const sum = (count) => outcomes.reduce((total, outcome) => total + outcome[count], 0);
  console.log();
  for (const { command, failed, skipped, seconds } of outcomes) {
    console.log(`${failed > 0 ? 'Failed' : 'Passed'} in ${seconds} s: ${command}`);
    if (skipped > 0) console.log(`Skipped: ${skipped} in ${command}`);
  }
  console.log(`${sum('passed')} passed, ${sum('failed')} failed`);
  return sum('failed') > 0 ? 1 : 0;
});

async function runTool(command, options = '', env = {}) {
  const began = Date.now();
  const child = spawn(`${command} ${options}`, {
    cwd: root,
    shell: true,
    stdio: 'inherit',
    env: { ...process.env, ...env },
  });
  const [status] = await once(child, 'exit');
  return { command, passed: 0, failed: status === 0 ? 0 : 1, seconds: Math.round((Date.now() - began) / 1000) };
}

/** A suite that could not start, died or passed nothing counts as one failure. */
async function runSuite(command, options) {
  const folder = mkdtempSync(join(tmpdir(), 'darn-result-'));
  const file = join(folder, 'result.json');
  const outcome = await runTool(command, options, { DARN_TEST_RESULT: file });
  const { passed = 0, failed = 0, skipped } = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {};
  rmSync(folder, { recursive: true });
  return { ...outcome, passed, failed: failed || (passed > 0 ? outcome.failed : 1), skipped };
}
