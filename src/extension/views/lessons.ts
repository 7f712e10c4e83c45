import { type FailedRunRecord, isActive, marksOf, oneLine, plural } from '../../core';
import { notify } from '../dialogs/problems';
import { folderLabel } from '../folders';
import { actionsOn, describeFailedRun } from '../lessons/page';
import {
  folderNameOf,
  inOpenFolders,
  lessonsStamp,
  type OpenLesson,
  openLessons,
  store,
  withdrawnLessons,
} from '../lessons/store';
import { showLesson } from '../lessons/text';
import { clockTime, dotted, paragraphs } from '../words/screen-text';
import { ICONS } from './icons';
import { paged } from './pages';
import { untilChanged } from './redraw';
import { type Icon, type Row, showing } from './tree';

/** The Lessons view. It is read again only when the store or a team's file changes, whoever changed it. */
export const lessonRows: () => Row[] = untilChanged(lessonsStamp, () => {
  const lessons = openLessons().reverse();
  const rows = [
    ...domainRows(lessons),
    ...heading("No longer in the team's file", withdrawnLessons()),
    ...pendingRows(),
  ];
  for (const notice of store.takeNotices()) notify('Warning', notice);
  return rows.length > 0 ? [...rows, totalsRow(lessons)] : [];
});

/** A lesson goes under its first domain. */
function domainRows(lessons: OpenLesson[]): Row[] {
  const domainOf = ({ applicableDomains: [first = 'general'] }: OpenLesson): string => first;
  const domains = [...new Set(lessons.map(domainOf))].sort();
  return domains.flatMap((domain) =>
    heading(
      domain,
      lessons.filter((lesson) => domainOf(lesson) === domain),
    ),
  );
}

function heading(label: string, lessons: OpenLesson[]): Row[] {
  if (lessons.length === 0) return [];
  return [
    {
      key: label,
      label,
      description: String(lessons.length),
      expanded: true,
      children: () => paged(lessons, lessonRow),
    },
  ];
}

function lessonRow(lesson: OpenLesson): Row {
  const { id, title, description, usageCount, pinned, withdrawn } = lesson;
  const { label, detail, counts } = store.describeRecord(lesson);
  const record = usageCount > 0 && dotted(label, counts || plural(usageCount, 'use'));
  const icon: Icon = [pinned ? 'pinned' : 'lightbulb'];
  return {
    key: id,
    label: oneLine(title, 200),
    description: dotted(folderNameOf(lesson), ...marksOf(lesson), record),
    tooltip: paragraphs(title, description, detail),
    icon: withdrawn || !isActive(lesson) ? ICONS.cancelled : icon,
    kind: dotted('lesson', ...actionsOn(lesson).map(({ command }) => command)),
    lesson,
    open: () => showLesson(lesson),
  };
}

function pendingRows(): Row[] {
  const pending = inOpenFolders((folder) =>
    store.getPendingFailures(folder).map((one) => ({ ...one, folder })),
  ).reverse();
  if (pending.length === 0) return [];
  const description = dotted(String(pending.length), pending.find(({ missed }) => missed)?.missed?.reason);
  return [
    {
      key: '\0pending',
      label: 'Not yet distilled',
      description,
      kind: 'pending',
      children: () => paged(pending, failureRow),
    },
  ];
}

function failureRow(failure: FailedRunRecord & { folder?: string }): Row {
  const { id, goal, folder, timestamp, fix } = failure;
  return {
    key: id,
    label: oneLine(goal),
    description: dotted(folder && folderLabel(folder), clockTime(timestamp), fix && `mended by ${fix.strategy}`),
    icon: fix ? ['wrench'] : ICONS.failed,
    open: showing('Failed run', describeFailedRun(failure)),
  };
}

function totalsRow(lessons: OpenLesson[]): Row {
  const failures = inOpenFolders((folder) => store.getFailedRuns(folder));
  const uses = lessons.reduce((sum, { usageCount }) => sum + usageCount, 0);
  const description = dotted(plural(failures.length, 'failed run'), plural(uses, 'use'));
  return { key: '\0totals', label: plural(lessons.length, 'lesson'), description, icon: ['graph'] };
}
