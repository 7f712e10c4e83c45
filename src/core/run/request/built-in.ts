import { basename } from 'node:path';
import { loadPipeline } from '../../pipeline/catalog';
import type { Step } from '../../pipeline/pipeline';
import { oneLine } from '../../base/text';
import type { RunSpec } from '../record/events';
import type { RunRequest } from './spec';

// The jobs that every surface offers. Each is a pipeline file, which a workspace replaces with one of the same name.

/** By the input that a job is named after. */
const TITLES = {
  goal: (goal: string): string => oneLine(goal, 60),
  instruction: (instruction: string): string => `Each file: ${oneLine(instruction, 50)}`,
};

/** A job's title once it has these inputs. One that its caller chose stays. */
export function titleWith({ title, inputs: old }: RunSpec, inputs: RunSpec['inputs']): string | undefined {
  const [name, titleOf] = Object.entries(TITLES).find(([key, of]) => title === of(old[key] ?? '')) ?? [];
  return name && titleOf ? titleOf(inputs[name] ?? '') : title;
}

export function fixTestsRequest(check?: RunRequest['check'], hint?: string): RunRequest {
  return { pipeline: 'fix-failing-tests', check, hint };
}

/** `problems` has a line for each, as in `src/a.ts:3: message`. With no `checkers`, the project's tests judge the work. */
export function fixProblemsRequest(problems: string, checkers: string[]): RunRequest {
  return {
    pipeline: 'fix-problems',
    inputs: { problems },
    check: checkers.length > 0 ? checkers : undefined,
    expect: 'no-worse',
  };
}

export function goalRequest(goal: string, options: Pick<RunRequest, 'check' | 'after'> = {}): RunRequest {
  return {
    pipeline: 'run-goal',
    inputs: { goal },
    title: TITLES.goal(goal),
    ...options,
  };
}

/** `list` is a path in the workspace, or the name of where `tickets` came from. */
export function backlogRequest(list: string, tickets?: RunRequest['tickets']): RunRequest {
  return { pipeline: 'backlog', inputs: { list }, tickets, title: `Backlog: ${oneLine(basename(list), 50)}` };
}

export interface EachFile {
  instruction: string;
  /** Files, folders or globs. */
  files: string[];
  /** A command that prints the files, in place of `files`. */
  from?: string;
  /** May use `{{file.path}}`. */
  check?: Step['check'];
  /** With this, each answer is saved under it and the files themselves are left alone. */
  saveAs?: string;
  concurrency?: number;
}

export function eachFileRequest(
  workspace: string,
  { instruction, files, from, check, saveAs, concurrency }: EachFile,
): RunRequest {
  const { pipeline } = loadPipeline(workspace, 'run-on-each-file');
  const asking = { agent: 'ask', prompt: '{{inputs.instruction}}\n\n{{file.path}}:\n{{file.text}}', saveAs } as const;
  const adapt = (step: Step): Step =>
    step.forEach
      ? ({
          ...step,
          ...(from && { forEach: { run: from } }),
          ...(saveAs && asking),
          ...((check || saveAs) && { check, expect: undefined }),
          ...(concurrency && { concurrency }),
        } as Step)
      : step;
  return {
    pipeline: { ...pipeline, steps: pipeline.steps.map(adapt) },
    inputs: { instruction },
    files: from ? undefined : files,
    title: TITLES.instruction(instruction),
  };
}
