import {
  type Exchanged,
  type FailureLesson,
  getFailureLessonStore,
  invalid,
  type LessonChanges,
  marksOf,
  oneLine,
  plural,
  shortLessonId,
  SurfaceError,
  TEAM_FILE,
  verdictOn,
} from '../../core';
import { confirm, notAgreed } from '../ask';
import type { Outcome } from '../outcome';
import { indent, type Line, paint, table } from '../style';
import type { Terminal } from '../terminal';

interface Flags {
  all?: boolean;
  withdrawn?: boolean;
  title?: string;
  description?: string;
  domain?: string[];
  off?: boolean;
  force?: boolean;
  yes?: boolean;
}

const store = getFailureLessonStore();

export function list({ all, withdrawn }: Flags): Outcome {
  const workspace = all ? undefined : process.cwd();
  const gone = listing(store.getWithdrawnLessons(workspace), `No lesson has left ${TEAM_FILE}.`);
  if (withdrawn) return gone;
  const pending = store.getPendingFailures(workspace);
  const found = store.getLessons(workspace).toReversed();
  const { result, lines } = listing(found, 'There are no lessons yet.');
  const reason = pending.findLast(({ missed }) => missed)?.missed?.reason;
  const waiting = [
    ...(pending.length > 0 ? [`${plural(pending.length, 'failure')} not distilled yet: darn lessons distil`] : []),
    ...(reason ? [`The last try failed. ${reason}`] : []),
  ];
  const restorable = [
    '',
    `These have left ${TEAM_FILE}. Restore one with: darn lessons disable ID --off`,
    ...gone.lines,
  ];
  return {
    result: { ...result, withdrawn: gone.result.lessons, pending: pending.length },
    lines: [...lines, ...(gone.result.lessons.length > 0 ? restorable : []), ...waiting],
  };
}

export function search(words: string[]): Outcome {
  return listing(store.searchLessons(words.join(' '), process.cwd()), 'No lesson matches.');
}

export function show(id: string): Outcome {
  const lesson = store.getLesson(id);
  const record = store.describeRecord(lesson);
  const sources = store.getSources(lesson);
  const facts = [
    ['Id', lesson.id],
    ['Domains', lesson.applicableDomains.join(', ') || 'any'],
    ['Given in', (!lesson.shared && lesson.workspace) || 'every workspace'],
    ...(lesson.paths ? [['Paths', lesson.paths.join(', ')]] : []),
    ['State', flagsOf(lesson) || 'active'],
    ['Record', `${record.label}. ${record.detail}`],
  ];
  const behind = sources.flatMap(({ runId, id, goal, error, failedAgents, fix }) => [
    `  ${runId ?? id}: ${oneLine(goal)}`,
    paint(
      'dim',
      `    ${oneLine(error ?? failedAgents[0]?.summary ?? '', 200)}${fix ? ` → mended by ${fix.strategy}` : ''}`,
    ),
  ]);
  const lines = [paint('bold', lesson.title), indent(lesson.description), '', ...table(facts)];
  const { evidence } = lesson;
  if (evidence) lines.push('', paint('bold', 'What failed'), indent(evidence.lines));
  if (evidence?.diff) lines.push('', paint('bold', 'What mended it'), indent(evidence.diff));
  if (behind.length > 0) lines.push('', paint('bold', 'Learnt from'), ...behind);
  return { result: { lesson, record, sources }, lines };
}

export function add(title: string, description: string, { domain = [] }: Flags): Outcome {
  return told('Added', store.addLesson({ title, description, applicableDomains: domain }, process.cwd()));
}

export function edit(id: string, { title, description, domain }: Flags): Outcome {
  if ((title ?? description ?? domain) !== undefined)
    return update(id, { title, description, applicableDomains: domain });
  throw invalid('Nothing to change was given.', 'Give --title, --description or --domain.');
}

export function pin(id: string, { off }: Flags): Outcome {
  return update(id, { pinned: !off });
}

export function disable(id: string, { off }: Flags): Outcome {
  return update(id, off ? { disabled: false, retired: false } : { disabled: true });
}

export function share(id: string, { off }: Flags): Outcome {
  return update(id, { shared: !off });
}

export function remove(id: string): Outcome {
  const lesson = store.getLesson(id);
  store.deleteLesson(lesson.id);
  if (!lesson.team || lesson.withdrawn) return told('Deleted', lesson);
  const said = `Deleted the team's lesson "${lesson.title}" from ${TEAM_FILE}. Commit that, and it is gone for everyone.`;
  return { result: { lesson }, lines: [said] };
}

export function move(id: string, { force }: Flags): Outcome {
  const lesson = store.getLesson(id);
  if (!force && verdictOn(lesson) !== 'helps') {
    const message = `This lesson has not proved itself: its record is "${store.describeRecord(lesson).label}".`;
    throw invalid(message, 'Add --force to move it all the same.');
  }
  const path = store.moveToAgentsFile(lesson.id);
  return { result: { lesson: store.getLesson(lesson.id), path }, lines: [`Moved "${lesson.title}" to ${path}.`] };
}

export async function exportTo(file: string | undefined): Promise<Outcome> {
  return exchanged('Wrote', 'to', await store.exportLessons(process.cwd(), file));
}

export async function importFrom(file: string | undefined): Promise<Outcome> {
  return exchanged('Read', 'from', await store.importLessons(process.cwd(), file));
}

function exchanged(verb: string, way: string, result: Exchanged): Outcome {
  const { count, path, added, leftOut } = result;
  const notes = leftOut.map((title) => `"${title}" stays yours, as the file has other advice under that title.`);
  return { result, lines: [`${verb} ${plural(count, 'lesson')} ${way} ${path}; ${added} new.`, ...notes] };
}

export async function clear({ yes }: Flags, terminal: Terminal): Promise<Outcome> {
  const { totalLessons: lessons, totalFailures: failures } = store.getStats();
  const all = `${plural(lessons, 'lesson')} and ${plural(failures, 'failed run')}, of every workspace`;
  if (!yes && !(await confirm(terminal, `Forget ${all}?`))) throw notAgreed('Forgetting every lesson');
  store.clear();
  const left = store.getStats();
  if (left.totalLessons + left.totalFailures === 0) return { result: { lessons, failures }, lines: [`Forgot ${all}.`] };
  throw new SurfaceError('path_not_allowed', `${store.path} could not be changed.`, {
    hint: 'Make it writable, or delete it.',
  });
}

/** Passes on what the store has to say about a damaged, read-only or newer file. */
export function afterwards(terminal: Terminal): void {
  for (const text of store.takeNotices()) terminal.warn(text);
}

function listing(found: FailureLesson[], ifNone: string): { result: { lessons: FailureLesson[] }; lines: Line[] } {
  const lessons = found.map((lesson) => ({ ...lesson, record: store.describeRecord(lesson) }));
  const rows = lessons.map((lesson) => [
    shortLessonId(lesson.id),
    String(lesson.usageCount),
    lesson.record.label + (lesson.record.counts && ` (${lesson.record.counts})`),
    [oneLine(lesson.title), paint('dim', flagsOf(lesson) && ` (${flagsOf(lesson)})`)],
  ]);
  return { result: { lessons }, lines: rows.length > 0 ? table(rows, ['Id', 'Uses', 'Record', 'Title']) : [ifNone] };
}

function update(id: string, changes: LessonChanges): Outcome {
  return told('Saved', store.updateLesson(id, changes));
}

function told(verb: string, lesson: FailureLesson): Outcome {
  const flags = flagsOf(lesson);
  return {
    result: { lesson },
    lines: [`${verb} lesson ${shortLessonId(lesson.id)}: ${lesson.title}${flags && ` (${flags})`}`],
  };
}

const flagsOf = (lesson: FailureLesson): string => marksOf(lesson).join(', ');
