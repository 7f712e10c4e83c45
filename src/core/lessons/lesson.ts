import { createHash, randomBytes } from 'node:crypto';
import type { RepairStrategy } from '../base/failure';

/** What went wrong and how to avoid it. */
export interface FailureLesson {
  id: string;
  title: string;
  /** Languages and tools, such as `typescript`. */
  applicableDomains: string[];
  description: string;
  /** How many failed runs it was distilled from. */
  sourceCount: number;
  createdAt: number;
  lastUsedAt: number;
  /** How often it was put into a prompt. */
  usageCount: number;
  /** The workspace that it belongs to, as a path in the repository's main worktree. With none it is given everywhere. */
  workspace?: string;
  /** Hashes by which that workspace is known again, once it has been renamed or cloned. */
  project?: string[];
  shared?: boolean;
  /** Never dropped, retired or reworded by Darn. */
  pinned?: boolean;
  /** Turned off by the user. */
  disabled?: boolean;
  /** Turned off because it did not help, or was undone. */
  retired?: boolean;
  /** What the check said when a mend had to undo its advice. */
  undoneBy?: string;
  /** A person wrote or imported its text, so distilling does not replace it. */
  edited?: boolean;
  /** Its failure was never mended, so a run gives it only when that failure recurs. */
  unproven?: boolean;
  /** Its text is in AGENTS.md now, so a run gives it only to agents that do not read that file. */
  moved?: boolean;
  /** The name of its entry in the team's file. That is its home: the text here is only what the file last said. */
  team?: string;
  /** Its entry has left the team's file, so it is not given until it comes back or is restored. */
  withdrawn?: boolean;
  /** Its description as the team's file sets it out, where that takes several lines. */
  layout?: string;
  evidence?: Evidence;
  /** The ids of the newest failed runs behind it. */
  sourceIds?: string[];
  /** The signatures of the failures that it is about. */
  signatures?: string[];
  /** For each goal that failed, its keywords. */
  goals?: string[];
  /** A hash of each step that failed: its agent, prompt and check. */
  steps?: string[];
  /** The commands of the checks that failed. */
  checks?: string[];
  /** Globs for the files that it is about. */
  paths?: string[];
  outcomes?: LessonOutcomes;
}

/** What a lesson rests on. */
export interface Evidence {
  /** The lines that say what failed. */
  lines: string;
  /** The least part of the change that then passed. */
  diff?: string;
}

/** What a lesson is recognised by, beside its text. */
export const CUES = ['signatures', 'goals', 'steps', 'checks', 'paths'] as const;

export type Cues = Pick<FailureLesson, (typeof CUES)[number]>;

export interface LessonOutcomes {
  /** First attempts with the lesson. */
  given: Tally;
  /** First attempts that it suited and that went without it. */
  withheld: Tally;
  /** Repairs that were given it. */
  uncompared: Tally;
  /** Version 0.1 left this out. Its counts mix first attempts with repairs, so they are not used. */
  ofFirstAttempts?: boolean;
}

export interface Tally {
  units: number;
  /** How many of them failed. */
  cameBack: number;
}

/** A failure, kept for distilling. */
export interface FailedRunRecord {
  id: string;
  goal: string;
  error?: string;
  failedAgents: { agent: string; summary: string }[];
  taskPlan: { id: string; description: string; agentType: string }[];
  fileChanges: { path: string; status: string }[];
  tasksCompleted: number;
  tasksTotal: number;
  timestamp: number;
  workspace?: string;
  project?: string[];
  runId?: string;
  domains?: string[];
  signatures?: string[];
  /** How many units of the run failed in this way. */
  units?: number;
  /** How many attempts failed. */
  attempts?: number;
  /** The repair that worked. */
  fix?: { strategy: RepairStrategy; diff: string };
  /** Absent from a failure that a program reported in its own words. */
  evidence?: Evidence;
  step?: string;
  check?: string;
  /** The file of its `forEach` unit. */
  file?: string;
  /** When a model last answered about it. One that a known lesson covers is distilled without that. */
  askedAt?: number;
  /** Why it was last not distilled, and how many answers were paid for and could not be used. */
  missed?: { reason: string; answers: number };
}

/** The part of a lesson that a person or a model writes. */
export type LessonText = Pick<FailureLesson, 'title' | 'description' | 'applicableDomains'>;

/** What the store's file holds. Both lists have their newest last. */
export interface Memory {
  failedRuns: FailedRunRecord[];
  lessons: FailureLesson[];
  /** The ids of the failed runs that have been distilled. */
  distilled: Set<string>;
}

export const TEAM_FILE = '.darn/lessons.yaml';

export const LIMITS = { failedRuns: 1000, lessons: 500, title: 200, description: 2000, domains: 12 } as const;

export const newId = (prefix: string): string => `${prefix}-${Date.now()}-${randomBytes(4).toString('hex')}`;

export const isActive = (lesson: FailureLesson): boolean => !lesson.disabled && !lesson.retired;

export function appliesIn(lesson: FailureLesson, workspace: string | undefined): boolean {
  return lesson.workspace === undefined || lesson.shared === true || lesson.workspace === workspace;
}

/** A lesson that names no check is for any. */
export function isForCheck({ checks }: FailureLesson, check = ''): boolean {
  return !checks?.length || checks.includes(check);
}

export function pendingIn({ failedRuns, distilled }: Memory): FailedRunRecord[] {
  return failedRuns.filter(({ id }) => !distilled.has(id));
}

/** The random end of an id, by which the store finds a lesson too. */
export const shortId = (id: string): string => /-(\w{6,})$/.exec(id)?.[1] ?? id;

export const hashOf = (...parts: string[]): string =>
  createHash('sha256').update(parts.join('\n')).digest('hex').slice(0, 8);

/** A command that passed on being run again was not mended by anything. */
export const isMended = ({ fix }: Pick<FailedRunRecord, 'fix'>): boolean =>
  fix !== undefined && (fix.diff !== '' || fix.strategy !== 'retry-tool');

/** The lessons of a workspace, or of all, with the withdrawn ones. */
export const keptIn = ({ lessons }: Memory, workspace: string | undefined): FailureLesson[] =>
  lessons.filter((lesson) => workspace === undefined || appliesIn(lesson, workspace));

/** The same without them. */
export const lessonsIn = (memory: Memory, workspace: string | undefined): FailureLesson[] =>
  keptIn(memory, workspace).filter(({ withdrawn }) => !withdrawn);

/** Whether a change to the lesson would be felt in this workspace alone. */
export const isOwn = (lesson: FailureLesson, workspace: string | undefined): boolean =>
  lesson.workspace === workspace && !lesson.shared;

/** Whether Darn learnt it and nobody has made it theirs. Only such a lesson is reworded, or dropped to make room. */
export const isDarns = ({ edited, pinned, shared, team }: FailureLesson): boolean =>
  !edited && !pinned && !shared && !team;

/** What a list says of a lesson's state. */
export function marksOf(lesson: FailureLesson): string[] {
  const flags = ['withdrawn', 'pinned', 'shared', 'disabled', 'retired', 'team'] as const;
  return [...flags.filter((flag) => lesson[flag]), ...(lesson.moved ? ['in AGENTS.md'] : [])];
}
