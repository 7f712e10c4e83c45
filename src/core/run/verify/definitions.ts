// Work that Darn did not watch may have changed what judges it.
import type { Named } from '../../base/verdict';
import { judge } from '../../verdict/judge';
import { verdictOf, within } from '../../verdict/verdict';
import { type FileChange, netChanges, pathsOf, reversed } from '../../workspace/checkout/changes';
import { projectOf } from '../../workspace/project-file';
import { definitionOf, isTest } from '../../workspace/protect/protection';
import { type Reach, reachOf } from '../../workspace/protect/reach';
import { addedSuppression } from '../../workspace/protect/suppressions';
import type { Check } from '../check/check';
import { replayOldTests } from '../check/proof';
import { testChangesIn, textIn } from '../check/test-changes';
import type { Unit } from '../unit/unit';

const PROSE = /\.(?:md|mdx|rst|txt|adoc)$/i;
const PROJECT_FILE = /^\.darn\/project\.ya?ml$/i;

/** What the work keeps its checks from seeing, by comments that switch them off or by a change to their definition. */
export async function weakenedByDefinition(unit: Unit, work: FileChange[]): Promise<Named[]> {
  const { task, checkout, log } = unit;
  const files = netChanges(work).map(({ path, before, after }) => ({
    path,
    before: before === null ? undefined : textIn(log.blobs, before),
    after: after === null ? undefined : textIn(log.blobs, after),
  }));
  const reaches = (): Reach[] => task.checks.map(({ command }) => reachOf(checkout.root, command));
  const back = reversed(checkout.changes);
  checkout.write(back);
  const onBase = reaches();
  checkout.write(reversed(back));

  const weakened = suppressionsIn(files, new Set(onBase.flatMap(({ words }) => [...words])));
  for (const [index, check] of task.checks.entries()) {
    const reach = onBase[index] as Reach;
    const changed = files.filter(({ path, before, after }) => definitionOf(path, reach)?.(before, after));
    if (changed.length > 0) weakened.push(...(await hiddenBy(pathsOf(changed), reach, check, unit)));
  }
  return files.some(({ path }) => PROJECT_FILE.test(path)) ? [...weakened, ...(await droppedTests(unit))] : weakened;
}

/** A comment that only moves to another file is not new. */
function suppressionsIn(all: { path: string; before?: string; after?: string }[], programs: Set<string>): Named[] {
  const files = all.filter(({ path }) => !PROSE.test(path));
  const whole = (side: 'before' | 'after'): string => files.map((file) => file[side]).join('\n');
  if (!addedSuppression(programs, whole('before'), whole('after'))) return [];
  return files.flatMap(({ path, before, after = '' }) => {
    const comment = addedSuppression(programs, before, after);
    if (!comment) return [];
    const line = after.slice(0, after.lastIndexOf(comment)).split('\n').length;
    return { name: `"${comment}" switches the check off`, file: path, line };
  });
}

/** The files that define a check are run both ways, as tests are. */
async function hiddenBy(definitions: string[], onBase: Reach, check: Check, unit: Unit): Promise<Named[]> {
  const { checker, checkout, log } = unit;
  const { runner, bases } = checker;
  const bench = unit.benchIn(checkout);
  const base = await bases.of(check, bench);
  if (!base) return [];
  const work = await runner.recallOrRun([], check, bench, '');
  const tests = testChangesIn(checkout.changes, log.blobs, (path) => isTest(path) || definitions.includes(path));
  const stage = { check, base, work, verdict: verdictOf('checked'), toMend: [] };
  const { arguable = [] } = await replayOldTests(runner, stage, bench, tests);
  const asItWas = await runner.recall(tests.toOldTests, check, bench);
  const findings = asItWas ? judge(base, asItWas, 'no-worse').toMend.filter(({ kind }) => kind === 'finding') : [];
  // Where no test is named or counted, all that can be asked is that the same programs still run.
  const now = reachOf(checkout.root, check.command);
  const lost = base.testsRun === undefined && !work.testsRun ? programsLost(onBase, now) : [];
  return [
    ...arguable,
    ...findings,
    ...lost.map((name) => ({ name: `${name}, which the check ran`, file: definitions[0] })),
  ];
}

/** A script that has taken another's place is the same one, moved. */
function programsLost(before: Reach, after: Reach): string[] {
  const files = [...before.files].filter((path) => !after.files.has(path));
  if (before.files.size > 0) return after.files.size < before.files.size ? files : [];
  const words = [...before.words].filter((word) => !after.words.has(word));
  const doesNothing = ['true', 'exit', 'echo', ':'].some((word) => after.words.has(word) && !before.words.has(word));
  return doesNothing ? words.slice(0, 1) : [];
}

/** The base's checks judge this work, but those that it names will judge the next. They must run the same tests. */
async function droppedTests(unit: Unit): Promise<Named[]> {
  const { task, checker, checkout } = unit;
  const bench = unit.benchIn(checkout);
  const commands = projectOf(checkout.root).check ?? [];
  const dropped: Named[] = [];
  for (const check of task.checks.filter(({ command }) => !commands.some((other) => other.includes(command)))) {
    const old = await checker.runner.recallOrRun([], check, bench, '');
    let missing: Named[] | undefined;
    for (const command of old.testsRun ? commands : []) {
      const run = await checker.runner.recallOrRun([], { ...check, command }, bench, 'as the work defines it');
      const { weakened } = judge(old, run, 'no-worse').verdict;
      missing = missing ? within(missing, weakened) : weakened;
    }
    dropped.push(...(missing ?? [{ name: check.command, file: '.darn/project.yaml' }]));
  }
  return dropped;
}
