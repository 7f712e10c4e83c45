import * as vscode from 'vscode';
import { type FailedRunRecord, type FailureLesson, isActive, marksOf, oneLine, plural } from '../../core';
import { showWrapped } from '../documents/documents';
import { folderLabel } from '../folders';
import { describeFailedRun, isProved } from '../lessons/page';
import {
  folderNameOf,
  inOpenFolders,
  lessonsStamp,
  type OpenLesson,
  openLessons,
  store,
  withdrawnLessons,
} from '../lessons/store';
import { lessonUri } from '../lessons/text';
import { clockTime, dotted, paragraphs } from '../words/screen-text';
import { notify } from '../dialogs/problems';
import type { Uses } from '../services';
import { paged } from './pages';
import type { Row } from './tree';

/** The Lessons view. It is read again only when the store or a team's file changes, whoever changed it. */
export function lessonRows(darn: Uses<'documents'>): () => Row[] {
  let seen: string | undefined;
  let rows: Row[] = [];
  return () => {
    if (seen !== (seen = lessonsStamp())) rows = readRows(darn);
    return rows;
  };
}

export async function showLesson(lesson: Pick<FailureLesson, 'id' | 'title'>): Promise<void> {
  await showWrapped(lessonUri(lesson, 'page'), { preview: true });
  await vscode.commands.executeCommand('setContext', 'darn.hasReadLesson', true);
}

function readRows(darn: Uses<'documents'>): Row[] {
  const lessons = openLessons().reverse();
  const failures = inOpenFolders((workspace) => store.getFailedRuns(workspace));
  const pending = inOpenFolders((folder) =>
    store.getPendingFailures(folder).map((failure) => ({ ...failure, folder })),
  ).reverse();
  for (const notice of store.takeNotices()) notify('Warning', notice);

  const domains = new Map<string, OpenLesson[]>();
  for (const lesson of lessons) {
    const [domain = 'general'] = lesson.applicableDomains;
    domains.set(domain, [...(domains.get(domain) ?? []), lesson]);
  }
  const rows = [...domains]
    .sort(([a], [b]) => a.localeCompare(b))
    .map(([domain, own]): Row => ({
      key: domain,
      label: domain,
      description: String(own.length),
      expanded: true,
      children: () => paged(own, (lesson) => lessonRow(darn, lesson, failures)),
    }));
  const withdrawn = withdrawnLessons();
  if (withdrawn.length > 0) {
    rows.push({
      key: '\0withdrawn',
      label: "No longer in the team's file",
      description: String(withdrawn.length),
      expanded: true,
      children: () => paged(withdrawn, (lesson) => lessonRow(darn, lesson, failures)),
    });
  }
  if (pending.length > 0) {
    const children = (): Row[] => paged(pending, (failure) => failureRow(darn, failure, failure.folder));
    const reason = pending.find(({ missed }) => missed)?.missed?.reason;
    rows.push({
      key: '\0pending',
      label: 'Not yet distilled',
      description: dotted(String(pending.length), reason),
      kind: 'pending',
      children,
    });
  }
  if (rows.length === 0) return rows;
  const uses = lessons.reduce((sum, { usageCount }) => sum + usageCount, 0);
  const covered = new Set(lessons.flatMap(({ applicableDomains }) => applicableDomains));
  const description = dotted(
    plural(failures.length, 'failed run'),
    plural(covered.size, 'domain'),
    plural(uses, 'use'),
  );
  return [...rows, { key: '\0statistics', label: plural(lessons.length, 'lesson'), description, icon: ['graph'] }];
}

function lessonRow(darn: Uses<'documents'>, lesson: OpenLesson, failures: FailedRunRecord[]): Row {
  const { id, title, description, usageCount, pinned, shared, workspace, sourceIds = [] } = lesson;
  const { label, detail, counts } = store.describeRecord(lesson);
  const pinning = pinned ? 'pinned' : 'loose';
  const sources = (): Row[] =>
    failures.filter(({ id }) => sourceIds.includes(id)).map((failure) => failureRow(darn, failure));
  return {
    key: id,
    label: oneLine(title, 200),
    description: dotted(folderNameOf(lesson), ...marksOf(lesson), label, counts || plural(usageCount, 'use')),
    tooltip: paragraphs(title, description, detail),
    icon: iconOf(lesson),
    kind: dotted(
      'lesson',
      lesson.withdrawn ? 'withdrawn' : pinning,
      isActive(lesson) ? 'active' : 'off',
      workspace && (shared ? 'shared' : 'own'),
      isProved(lesson) && 'proved',
    ),
    lesson,
    children: sourceIds.length > 0 ? sources : undefined,
    open: () => showLesson(lesson),
  };
}

function iconOf(lesson: FailureLesson): Row['icon'] {
  if (lesson.withdrawn || !isActive(lesson)) return ['circle-slash', 'disabledForeground'];
  return [lesson.pinned ? 'pinned' : 'lightbulb'];
}

function failureRow(darn: Uses<'documents'>, failure: FailedRunRecord, folder?: string): Row {
  return {
    key: failure.id,
    label: oneLine(failure.goal),
    description: dotted(
      folder && folderLabel(folder),
      clockTime(failure.timestamp),
      failure.fix && `mended by ${failure.fix.strategy}`,
    ),
    icon: failure.fix ? ['wrench'] : ['error', 'testing.iconFailed'],
    open: () => darn.documents.show('Failed run', describeFailedRun(failure)),
  };
}
