// `npm test`: every check and every suite. A failure does not stop the suites after it.
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { install, launch, npm } from './project.mjs';

const COUNTING = '-- --reporter ./test/launch/reporter.cjs';

await launch(() => {
  install();
  const outcomes = [runTool('check'), runTool('package')];
  if (outcomes[1].failed === 0) {
    outcomes.push(
      runSuite('test:unit', COUNTING),
      runSuite('test:built', COUNTING),
      runSuite('test:host'),
      runSuite('test:clicks', COUNTING),
    );
  }
  const sum = (count) => outcomes.reduce((total, outcome) => total + outcome[count], 0);
  console.log();
  for (const { script, failed, skipped } of outcomes) {
    if (failed > 0) console.log(`Failed: npm run ${script}`);
    if (skipped > 0) console.log(`Skipped: ${skipped} in npm run ${script}`);
  }
  console.log(`${sum('passed')} passed, ${sum('failed')} failed`);
  return sum('failed') > 0 ? 1 : 0;
});

function runTool(script) {
  return { script, passed: 0, failed: npm(`run ${script}`) === 0 ? 0 : 1 };
}

/** A suite that could not start, died or passed nothing counts as one failure. */
function runSuite(script, options = '') {
  const folder = mkdtempSync(join(tmpdir(), 'darn-result-'));
  const file = join(folder, 'result.json');
  const status = npm(`run ${script} ${options}`, { env: { ...process.env, DARN_TEST_RESULT: file } });
  const { passed = 0, failed = 0, skipped } = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {};
  rmSync(folder, { recursive: true });
  return { script, passed, failed: failed || (status === 0 && passed > 0 ? 0 : 1), skipped };
}
