import { randomUUID } from 'node:crypto';
import { existsSync, renameSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { packagePath } from '../../base/paths';
import type { Reach } from '../../workspace/protect/reach';
import { textOrNothing } from '../../workspace/files/disk';
import { type CommandOptions, environment } from '../../workspace/shell/commands';

export const HOOK_FOLDER = packagePath('media', 'check');

/** A link to `new`. pytest expands the variable, so one that a test starts writes its report elsewhere. */
export const OUTERMOST = 'in$PYTEST_CURRENT_TEST';

/** With these, a runner would take itself for a part of another's test. */
export const OUTER_RUNNERS_ENV = ['PYTEST_CURRENT_TEST', 'NODE_TEST_CONTEXT'];

/** The variables that make test runners name every test, in a report under `notes` or in their output. */
export function reportingEnv(notes: string, options: CommandOptions & { reach: Reach }): Record<string, string> {
  const { cwd, reach } = options;
  const { NODE_OPTIONS = '', PYTEST_ADDOPTS = '', GOFLAGS } = environment(options);
  const configs = ['pytest.ini', 'pyproject.toml', 'setup.cfg', 'tox.ini'].map((name) =>
    textOrNothing(join(cwd, name)),
  );
  // pytest writes one report, and the project's own comes first.
  const hasOwn = /--junit-?xml|no:junitxml/.test([PYTEST_ADDOPTS, ...configs, ...reach.words].join(' '));
  const junit = hasOwn
    ? ''
    : `-o junit_family=xunit1 --junitxml=${JSON.stringify(join(notes, OUTERMOST, 'pytest.xml'))}`;
  const mayLoad = !reach.words.has('--permission') && !reach.words.has('--experimental-permission');
  return {
    DARN_NOTES: notes,
    ...(mayLoad && {
      NODE_OPTIONS: `${NODE_OPTIONS} --require ${JSON.stringify(join(HOOK_FOLDER, 'report.cjs'))}`.trim(),
    }),
    PYTEST_ADDOPTS: `${PYTEST_ADDOPTS} --continue-on-collection-errors ${junit}`.trim(),
    // Unlike -v, this form reaches no other command of Go's.
    ...(reach.words.has('go') && { GOFLAGS: `${GOFLAGS || savedGoFlags()} -test.v`.trim() }),
  };
}

/** A script may run pytest twice, so each report is given a name of its own before the next is written over it. */
export function keepPytestReports(notes: string): NodeJS.Timeout {
  const report = join(notes, 'new', 'pytest.xml');
  return setInterval(() => {
    try {
      if (existsSync(report)) renameSync(report, report.replace(/xml$/, randomUUID()));
    } catch {
      // The script has just moved it, or Windows has it open.
    }
  }, 40);
}

/** Runners say where they wrote a report, and that place is new each time. */
export function withoutReportLines(output: string): string {
  return output.replace(
    /^(?:-+ generated xml file:|Test results written to:|JSON report written to) .*darn-check-.*\n?/gm,
    '',
  );
}

/** The variable would hide what `go env -w` saved. */
function savedGoFlags(): string {
  const { GOENV, XDG_CONFIG_HOME, APPDATA } = process.env;
  const own = process.platform === 'darwin' ? 'Library/Application Support' : '.config';
  const file = GOENV ?? join(APPDATA ?? XDG_CONFIG_HOME ?? join(homedir(), own), 'go', 'env');
  return /^GOFLAGS=(.*)/m.exec(textOrNothing(file))?.[1] ?? '';
}
