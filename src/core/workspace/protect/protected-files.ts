import { isBinary } from '../files/disk';
import { globMatcher } from '../search/globs';
import { isAgentSetting, offLimits } from './off-limits';
import { definitionOf, testOf } from './protection';
import { type Reach, reachOf } from './reach';
import { addedSuppression, CHECKERS } from './suppressions';

export interface ProtectedFilesOptions {
  root: string;
  /** Every command that will judge the work. */
  checks?: readonly string[];
  /** Globs that replace the default protection, and the exemption with it. */
  protect?: readonly string[];
  /** Globs outside which nothing may change. */
  only?: readonly string[];
  /** Existing tests may change. What defines the check still may not. */
  mayEditTests?: boolean;
  /** A `forEach` unit's own file. */
  exempt?: string;
  /** The task is to mend findings. No checker may be switched off then, whichever of them reported these. */
  mendsFindings?: boolean;
  /** A test whose findings, and not its failures, are the task. */
  ownTest?: string;
  /** Whether the run itself made a file. A test that it wrote is its own to change. */
  isOwn?: (path: string) => boolean;
}

/** Says which changes a unit may not make: to what it is judged by, and to what it was told to leave alone. */
export class ProtectedFiles {
  private found?: Reach;
  private readonly isListed?: (path: string) => boolean;
  private readonly isWithin?: (path: string) => boolean;

  constructor(private readonly options: ProtectedFilesOptions) {
    this.isListed = options.protect && globMatcher(options.protect);
    this.isWithin = options.only && globMatcher(options.only);
  }

  /** What the checks run and load. */
  get reach(): Reach {
    return (this.found ??= reachOf(this.options.root, this.options.checks?.join('\n') ?? ''));
  }

  /** Why this change needs the user's approval, in words for the agent; nothing if it does not. No bytes means no file. */
  objection(path: string, before: Buffer | undefined, after: Buffer | undefined): string | undefined {
    const { checks = [], protect, only, exempt, mayEditTests, mendsFindings, ownTest } = this.options;
    if (this.isOutOfScope(path)) return `${path} is outside what this step may change (${only?.join(', ')}): leave it.`;
    if (this.isListed?.(path)) return `${path} is protected by this step: leave it, and change the code instead.`;
    const isNamed = path === exempt || only?.some((glob) => isAgentSetting(glob) && isAgentSetting(path));
    const why = isNamed ? undefined : offLimits(path, before, after);
    if (why) return why;
    if ((checks.length === 0 && !mendsFindings) || protect?.length === 0) return undefined;
    const old = textOf(before);
    const now = textOf(after);
    const reach = mendsFindings ? { ...this.reach, words: new Set([...this.reach.words, ...CHECKERS]) } : this.reach;
    const comment = addedSuppression(reach.words, old, now);
    if (comment) return `${path} is protected from "${comment}", which switches the check off: fix the cause instead.`;
    if (protect || path === exempt) return undefined;
    if (definitionOf(path, reach)?.(old, now))
      return `${path} is protected, since it defines the check: change the code instead.`;
    if (mayEditTests || path === ownTest || !this.isTestEdit(path, before, after)) return undefined;
    return `${path} is protected, since it is a test or what a test expects: change the code instead.`;
  }

  isOutOfScope(path: string): boolean {
    return this.isWithin?.(path) === false;
  }

  /** Whether this changes a test, or its expected data, that was there before the run. */
  isTestEdit(path: string, before: Buffer | undefined, after: Buffer | undefined): boolean {
    return !this.options.isOwn?.(path) && (testOf(path, this.reach)?.(textOf(before), textOf(after)) ?? false);
  }
}

function textOf(bytes: Buffer | undefined): string | undefined {
  return bytes && (isBinary(bytes) ? '' : new TextDecoder().decode(bytes));
}
