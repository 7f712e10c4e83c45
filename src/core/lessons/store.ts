import type { LLMCallFn } from '../base/agent';
import { SetUpError } from '../base/set-up-error';
import { addToAgentsFile } from './agents-file';
import { chooseByDomain, chooseForTask, formatLessons, type LessonTask } from './choose';
import { distil, type DistilOptions } from './distil';
import { failureRecord, type FailureReport } from './failures';
import { addFailure } from './learnt';
import { memoryPath } from './memory-path';
import { isActive, keptIn, lessonsIn, pendingIn, TEAM_FILE } from './lesson';
import type { FailedRunRecord, FailureLesson, LessonText, Memory } from './lesson';
import { orNotice, takeNotices } from './notices';
import { addUse, describeRecord, type RecordInWords } from './outcomes';
import { searchAmong } from './search';
import { type MemorySource, sharedFile } from './source';
import { exportTo, importFrom, type Exchanged } from './team/exchange';
import { changeEntry } from './team/follow';
import { workspaceKey } from './workspace-key';
import { addWritten, copyToShare, editedText, type LessonChanges, rewordByHand, setFlags } from './written';

/**
 * Failed runs and the lessons distilled from them. Every call goes to the file, which all processes share. What a run
 * calls never throws because of that file, and leaves a notice instead; what a user asks for (adding, updating,
 * deleting, importing) throws a `SurfaceError`. A call that names a workspace sees its `.darn/lessons.yaml` too.
 */
export class FailureLessonStore {
  /** Whether a workspace's own lessons file may take effect without an import. */
  trustsWorkspace: () => boolean = () => true;

  constructor(private readonly source: MemorySource = sharedFile) {}

  get path(): string {
    return memoryPath();
  }

  /** Returns the record's id, or '' if no agent failed or the record could not be saved. */
  recordFailure(report: FailureReport): string {
    const record = failureRecord(report, scope(report.workspace));
    if (record.failedAgents.length === 0) return '';
    const add = (memory: Memory): string => {
      addFailure(memory, record);
      return record.id;
    };
    return this.tryChange(add, report.workspace) ?? '';
  }

  /** Distils pending failures (with `workspace`, not those of other workspaces) and counts the new lessons. Never rejects. */
  extractLessons(callLLM: LLMCallFn, options: DistilOptions & { workspace?: string } = {}): Promise<number> {
    const { workspace } = options;
    return distil(this.getPendingFailures(workspace), callLLM, (edit) => this.tryChange(edit, workspace), options);
  }

  /**
   * Up to three lessons as text for a prompt, which count as used. With a `task`, those that suit it, and most often
   * none. Without, those with one of the tags, or else the newest.
   */
  formatAsPrompt(domainTags: string[] = [], workspace: string = process.cwd(), task?: LessonTask): string {
    const lessons = this.getLessons(workspace).filter(isActive);
    const chosen = task
      ? chooseForTask(lessons, task, { workspace: workspaceKey(workspace), domains: domainTags })
      : chooseByDomain(lessons, domainTags);
    const ids = chosen.map(({ id }) => id);
    this.markUsedBatch(ids, workspace);
    return formatLessons(chosen);
  }

  markUsed(lessonId: string, workspace?: string): void {
    this.markUsedBatch([lessonId], workspace);
  }

  markUsedBatch(lessonIds: string[], workspace: string = process.cwd()): void {
    if (lessonIds.length === 0) return;
    const ids = new Set(lessonIds);
    this.tryChange(({ lessons }) => lessons.filter(({ id }) => ids.has(id)).forEach(addUse), workspace);
  }

  /** Newest last. With `workspace`, those of other workspaces are left out; so too below. */
  getFailedRuns(workspace?: string): FailedRunRecord[] {
    return this.read(workspace).failedRuns;
  }

  /** The failed runs that have not been distilled yet. */
  getPendingFailures(workspace?: string): FailedRunRecord[] {
    return pendingIn(this.read(workspace));
  }

  /** The failed runs behind a lesson, as far as they are still kept. */
  getSources(lesson: FailureLesson): FailedRunRecord[] {
    return this.getFailedRuns().filter(({ id }) => lesson.sourceIds?.includes(id));
  }

  /** Disabled and retired lessons are included. */
  getLessons(workspace?: string): FailureLesson[] {
    return this.read(workspace).lessons;
  }

  /** The lessons that have left a team's file. Enabling one restores it, as the user's own. */
  getWithdrawnLessons(workspace?: string): FailureLesson[] {
    return keptIn(this.readAll(workspace), scope(workspace)).filter(({ withdrawn }) => withdrawn);
  }

  /** Finds a lesson by its id, or by the end of its id if only one has it. */
  getLesson(id: string, workspace: string = process.cwd()): FailureLesson {
    return find(this.readAll(workspace), id, workspace);
  }

  /** The lessons that hold every word of `query`, the most relevant first. */
  searchLessons(query: string, workspace?: string): FailureLesson[] {
    return searchAmong(this.getLessons(workspace), query);
  }

  /** Whether a lesson helps: a `label` such as "too little data", and the figures behind it. */
  describeRecord(lesson: FailureLesson): RecordInWords {
    return describeRecord(lesson);
  }

  getStats(workspace?: string): Stats {
    const { failedRuns, lessons } = this.read(workspace);
    const failedAgents = failedRuns.reduce((count, run) => count + run.failedAgents.length, 0);
    return {
      totalFailures: failedRuns.length,
      totalLessons: lessons.length,
      domainsCovered: [...new Set(lessons.flatMap(({ applicableDomains }) => applicableDomains))].sort(),
      avgFailedAgentsPerRun: failedAgents / (failedRuns.length || 1),
    };
  }

  /** A lesson added with no workspace is given in all. */
  addLesson(text: LessonText, workspace?: string): FailureLesson {
    return this.change((memory) => addWritten(memory, text, scope(workspace)), workspace);
  }

  /**
   * Edits, pins, disables, shares or retires a lesson; `false` undoes each. Editing a team's lesson edits their file,
   * and sharing one returns the copy that is shared.
   */
  updateLesson(id: string, changes: LessonChanges, workspace: string = process.cwd()): FailureLesson {
    return this.changeOne(id, workspace, (memory, lesson) => {
      const text = editedText(memory, lesson, changes);
      if (text && isInFile(lesson)) changeEntry(homeOf(lesson, workspace), lesson, text);
      else if (text) rewordByHand(lesson, text);
      const target = changes.shared && lesson.team ? copyToShare(memory, lesson) : lesson;
      setFlags(target, changes);
      return target;
    });
  }

  /** A team's lesson is taken out of their file, and is then withdrawn. */
  deleteLesson(id: string, workspace: string = process.cwd()): void {
    this.changeOne(id, workspace, (memory, lesson) => {
      if (isInFile(lesson)) changeEntry(homeOf(lesson, workspace), lesson);
      else memory.lessons = memory.lessons.filter((other) => other !== lesson);
    });
  }

  /** Adds a lesson to the workspace's AGENTS.md, whose path it returns, and stops giving it to agents that read that. */
  moveToAgentsFile(id: string, workspace: string = process.cwd()): string {
    return this.changeOne(id, workspace, (_memory, lesson) => {
      // Other workspaces do not have that file.
      if (lesson.workspace !== undefined && !lesson.shared) lesson.moved = true;
      return addToAgentsFile(workspace, lesson);
    });
  }

  /** Forgets the failed runs and lessons of every workspace. If the file cannot be changed, there is a notice. */
  clear(): void {
    this.tryChange((memory) => Object.assign(memory, { failedRuns: [], lessons: [] }));
  }

  /** Adds a workspace's lessons to a YAML file, named relative to it. The team's file is their home from then on. */
  async exportLessons(workspace: string, file: string = TEAM_FILE): Promise<Exchanged> {
    const exported = exportTo(this.source.read(workspace), workspace, file);
    // Saving notes which lessons are in the team's file now.
    this.tryChange(() => {}, workspace);
    return Promise.resolve(exported);
  }

  /** Adds a file's lessons to the workspace's own, all or none. */
  async importLessons(workspace: string, file: string = TEAM_FILE): Promise<Exchanged> {
    return Promise.resolve(this.source.change((memory) => importFrom(memory, workspace, file), workspace));
  }

  /** What the user has yet to be told about a damaged, read-only or newer file. A process gives each notice once. */
  takeNotices(): string[] {
    return takeNotices();
  }

  /** What belongs to a workspace, or to all. */
  private read(workspace?: string): Memory {
    const memory = this.readAll(workspace);
    const here = scope(workspace);
    const failedRuns = memory.failedRuns.filter((run) => here === undefined || (run.workspace ?? here) === here);
    return { ...memory, failedRuns, lessons: lessonsIn(memory, here) };
  }

  private readAll(workspace?: string): Memory {
    return this.source.read(this.trustsWorkspace() ? workspace : undefined);
  }

  private change<T>(edit: (memory: Memory) => T, workspace?: string): T {
    return this.source.change(edit, this.trustsWorkspace() ? workspace : undefined);
  }

  private tryChange<T>(edit: (memory: Memory) => T, workspace?: string): T | undefined {
    return orNotice(() => this.change(edit, workspace));
  }

  private changeOne<T>(id: string, workspace: string, edit: (memory: Memory, lesson: FailureLesson) => T): T {
    return this.change((memory) => edit(memory, find(memory, id, workspace)), workspace);
  }
}

/** The size of the store, or of a workspace's share of it. */
interface Stats {
  totalFailures: number;
  totalLessons: number;
  domainsCovered: string[];
  avgFailedAgentsPerRun: number;
}

let store: FailureLessonStore | undefined;

export function getFailureLessonStore(): FailureLessonStore {
  return (store ??= new FailureLessonStore());
}

const scope = (workspace: string | undefined): string | undefined =>
  workspace === undefined ? undefined : workspaceKey(workspace);

const isInFile = ({ team, withdrawn }: FailureLesson): boolean => team !== undefined && !withdrawn;

/** The checkout whose file holds a team's lesson: the one that the user is in, if it is of the same project. */
const homeOf = ({ workspace }: FailureLesson, folder: string): string =>
  workspace && workspace !== workspaceKey(folder) ? workspace : folder;

/** Two projects may have lessons whose ids end alike, so the workspace's own are tried first. */
function find(memory: Memory, id: string, workspace: string): FailureLesson {
  const only = (lessons: FailureLesson[]): FailureLesson | undefined => {
    const endings = lessons.filter((lesson) => lesson.id.endsWith(`-${id}`));
    return endings.length === 1 ? endings[0] : undefined;
  };
  const found =
    memory.lessons.find((lesson) => lesson.id === id) ?? only(keptIn(memory, scope(workspace))) ?? only(memory.lessons);
  if (found) return found;
  throw new SetUpError('not_found', 'No lesson has that id.', { about: 'lessons', hint: 'It may have been deleted.' });
}
