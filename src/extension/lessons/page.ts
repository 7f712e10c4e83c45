// A lesson's page: what it says, and the actions above it. It is plain text, so nothing in it is rendered.
import type * as vscode from 'vscode';
import { type FailedRunRecord, isActive, marksOf, oneLine, verdictOn } from '../../core';
import { button } from '../dialogs/problems';
import { clockTime, dotted, paragraphs } from '../words/screen-text';
import { folderNameOf, type OpenLesson, store } from './store';

export function pageOf(lesson: OpenLesson): string {
  const { title, description, applicableDomains, paths, evidence } = lesson;
  const { label, detail } = store.describeRecord(lesson);
  const sources = store.getSources(lesson).toReversed();
  const runs = sources.map(({ timestamp, goal }) => `${clockTime(timestamp)}: ${oneLine(goal)}`);
  return paragraphs(
    title,
    description,
    dotted(
      folderNameOf(lesson),
      `Domains: ${applicableDomains.join(', ') || 'any'}`,
      paths && `Paths: ${paths.join(', ')}`,
      ...marksOf(lesson),
    ),
    `Record: ${label}. ${detail}`,
    evidence && section('What failed', evidence.lines),
    evidence?.diff && section('What mended it', evidence.diff),
    sources.length &&
      section('The failed runs behind it', evidence ? runs.join('\n') : paragraphs(...sources.map(describeFailedRun))),
  );
}

export function describeFailedRun({ timestamp, goal, error, failedAgents, fix, missed }: FailedRunRecord): string {
  return paragraphs(
    `${clockTime(timestamp)}: ${goal}`,
    missed && `It could not be distilled. ${missed.reason}`,
    error,
    ...failedAgents.map(({ agent, summary }) => `${agent}: ${summary}`),
    fix && `Mended by ${fix.strategy}:\n${fix.diff}`,
  );
}

const section = (heading: string, text: string): string => `${heading}:\n${text.replace(/^(?=.)/gm, '    ')}`;

/** What can be done with a lesson now, for its page, its row and the palette. */
export function actionsOn(lesson: OpenLesson): vscode.Command[] {
  const { withdrawn, pinned, shared, workspace } = lesson;
  const actions: [isOffered: unknown, title: string, command: string][] = [
    [withdrawn, 'Restore', 'restoreLesson'],
    [true, 'Edit', 'editLesson'],
    [!pinned, 'Pin', 'pinLesson'],
    [pinned, 'Unpin', 'unpinLesson'],
    [isActive(lesson), 'Disable', 'disableLesson'],
    [!isActive(lesson) || lesson.moved, 'Enable', 'enableLesson'],
    [workspace && !shared, 'Share', 'shareLesson'],
    [workspace && shared, 'Stop Sharing', 'unshareLesson'],
    [isProved(lesson), 'Move to AGENTS.md', 'moveLessonToAgents'],
    [true, 'Delete', 'deleteLesson'],
  ];
  return actions.flatMap(([isOffered, title, name]) => (isOffered ? button(title, `darn.${name}`, { lesson }) : []));
}

export const isProved = (lesson: OpenLesson): boolean => !lesson.moved && verdictOn(lesson) === 'helps';
