import { invalid } from '../../base/invalid';
import { parsePipelineValue } from '../../pipeline/parse';
import { PROJECT_CHECK } from '../../pipeline/pipeline';
import { baseCommit, changedOutside, changesSince } from '../../workspace/checkout/since-commit';
import { listed } from '../../base/text';
import type { RunResult } from '../record/result';
import { type HostOptions, realWorkspace, resolveHost } from '../request/host';
import type { RunRequest } from '../request/spec';
import { runSpec } from '../request/start';
import { VERIFY_STEP } from './mend';
import { type Base, verifyStep } from './verify-step';

/** What to judge. */
export interface VerifyOptions
  extends HostOptions, Pick<RunRequest, 'check' | 'expect' | 'setup' | 'sandbox' | 'prove'> {
  /** The work is all that has changed since this branch or commit was left. The default is all that is not committed. */
  base?: string;
  /** Tests that may be weakened, each by its name or its file. */
  accept?: string[];
  /** What the work was to do. The inspector is told. */
  task?: string;
}

const UNKNOWN_TASK = 'Somebody else made this change, and did not say why.';

/** Judges the workspace's files against a commit, in a run of one step that changes none of them. */
export async function verifyChanges(options: VerifyOptions = {}): Promise<RunResult> {
  const root = realWorkspace(options.workspace);
  if (options.base?.trim() === '') throw invalid('The base is empty.', 'Name a branch or a commit.');
  const commit = await baseCommit(root, options.base?.trim());
  if (!commit) return verifyAgainst(undefined, options);
  const base: Base = {
    name: options.base ? `${options.base} (${commit.slice(0, 10)})` : 'HEAD',
    async findChanges({ log, checkouts }) {
      const outside = await changedOutside(root, commit);
      if (outside.length > 0)
        log.notice(`Changes outside this folder are not judged: ${listed(outside)}. Verify from the top for those.`);
      const { entries } = await checkouts.watch.refresh(Infinity);
      return changesSince(root, commit, log.blobs, (path) => entries.has(path));
    },
  };
  return verifyAgainst(base, options);
}

export function verifyAgainst(base: Base | undefined, options: VerifyOptions): Promise<RunResult> {
  const { accept, setup, sandbox, prove, task } = options;
  const step = { id: VERIFY_STEP, agent: 'writer', prompt: '{{inputs.task}}', check: PROJECT_CHECK, prove };
  const given = [options.check ?? []].flat().filter((command) => command.trim());
  const expect = options.expect ?? (given.length > 0 ? 'pass' : 'no-worse');
  const steps = [{ ...step, expect, testEdits: 'review' }];
  const job = {
    pipeline: parsePipelineValue({ name: 'verify', inputs: { task: {} }, steps }),
    title: base?.title ?? `Verify${base ? ` against ${base.name}` : ''}`,
    inputs: { task: task?.trim() || UNKNOWN_TASK },
    // In `prompt` mode the user is asked before packages are installed, and may overrule an objection.
    mode: resolveHost(options).settings.mode,
    check: given.length > 0 ? given : undefined,
    setup,
    sandbox,
    verifies: { base: options.base, accept },
  } as const;
  return runSpec(job, options, (run) => verifyStep(run, base));
}
