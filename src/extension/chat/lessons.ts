import type * as vscode from 'vscode';
import { isActive, marksOf, plural, searchAmong } from '../../core';
import { folderNameOf, openLessons, store } from '../lessons/store';
import { asMarkdown, dotted } from '../words/screen-text';

const MOST_SHOWN = 5;

/** `/lessons`: the most relevant of those that hold the words, and how many there are. */
export function answerLessons(words: string, stream: vscode.ChatResponseStream): void {
  const all = openLessons().filter(isActive);
  const found = searchAmong(all, words);
  if (found.length === 0) return stream.markdown(all.length > 0 ? 'No lesson matches.' : 'There are no lessons yet.');
  const count = words
    ? `Found ${found.length} of ${plural(all.length, 'lesson')}.`
    : `${plural(all.length, 'lesson')}.`;
  stream.markdown(found.length > MOST_SHOWN ? `${count} The ${MOST_SHOWN} most relevant:\n\n` : `${count}\n\n`);
  for (const lesson of found.slice(0, MOST_SHOWN)) {
    const { label, counts } = store.describeRecord(lesson);
    const record = asMarkdown(dotted(folderNameOf(lesson), ...marksOf(lesson), label, counts));
    stream.markdown(`**${asMarkdown(lesson.title)}**  \n${asMarkdown(lesson.description)}  \n*${record}*\n\n`);
  }
  if (found.length > MOST_SHOWN) stream.button({ title: 'Search Lessons', command: 'darn.searchLessons' });
}
