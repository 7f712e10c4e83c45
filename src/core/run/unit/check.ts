import { basename } from 'node:path';
import { type Failure, Interrupted } from '../../base/failure';
import { oneLine } from '../../base/text';
import { type GuardedResult, type GuardedShell, isProgramMissing } from '../../workspace/shell/guarded-shell';

/** A command of the pipeline cannot run at all, so no unit of its step can succeed. */
export class MissingProgram extends Interrupted {
  constructor(
    step: string,
    readonly failure: Failure,
  ) {
    super('dependency_missing', `The ${failure.source} of step "${step}" needs a program that was not found.`, {
      hint: "Install the program or the project's dependencies, then resume.",
    });
  }
}

export interface CheckOptions {
  step: string;
  report: (activity: string) => void;
  /** Whether the step's commands have been seen to run, so that a missing program is the work's own mistake. */
  hasWorked: () => boolean;
  changedPaths: () => string[];
}

/** Runs the pipeline's own commands for one unit, and remembers how its check last went. */
export class Check {
  /** How it last failed, and at which command. */
  failed?: { command: string; failure: Failure };
  /** What it printed when it last passed. */
  passedWith = '';
  private hasRun = false;

  constructor(private readonly options: CheckOptions) {}

  /** Runs `commands` in order until one fails. */
  async run(commands: string[], shell: GuardedShell, signal: AbortSignal): Promise<Failure | undefined> {
    const outputs: string[] = [];
    for (const command of commands) {
      const { result, failure } = await this.execute(command, 'check', shell, signal);
      if (failure) return (this.failed = { command, failure }).failure;
      outputs.push(shell.shown(`$ ${oneLine(command)}\n${result.output}`));
    }
    this.passedWith = outputs.join('\n');
    return (this.failed = undefined);
  }

  async execute(
    command: string,
    source: 'check' | 'command',
    shell: GuardedShell,
    signal: AbortSignal,
    keepsStdout = false,
  ): Promise<{ result: GuardedResult; failure?: Failure }> {
    this.options.report(`running ${oneLine(command)}`);
    const result = await shell.run(command, signal, { keepsStdout, isCheck: source === 'check' });
    const failure = shell.failureOf(result, source, signal);
    if (failure && isProgramMissing(result) && !this.isOwnMistake(result))
      throw new MissingProgram(this.options.step, failure);
    this.hasRun ||= failure !== undefined;
    return { result, failure };
  }

  /** A script that the unit changed may be what calls the missing program. */
  private isOwnMistake({ output }: GuardedResult): boolean {
    const complaints = output.split('\n').filter((line) => /not found|No such file|not recognized/.test(line));
    const isBlamed = (path: string): boolean => complaints.some((line) => line.includes(`${basename(path)}:`));
    return this.hasRun || this.options.hasWorked() || this.options.changedPaths().some(isBlamed);
  }
}
