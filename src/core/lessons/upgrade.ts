// Brings what earlier versions stored up to date. No text is lost, but for secrets.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { remembered } from '../base/maps';
import { findSecrets, redactDeep } from '../base/redact';
import { type FailureLesson, hashOf, isOwn, type Memory, TEAM_FILE } from './lesson';
import { create } from './memory';
import { entryName } from './team/parse';
import { differences, keywords } from './words';
import { workspaceKey } from './workspace-key';

/** Version 0.1 took each worktree for a workspace of its own. */
export function joinWorktrees({ lessons, failedRuns }: Memory): void {
  const keys = new Map<string, string>();
  for (const entry of [...lessons, ...failedRuns]) {
    const { workspace } = entry;
    if (workspace)
      entry.workspace = remembered(keys, workspace, () =>
        existsSync(workspace) ? workspaceKey(workspace) : workspace,
      );
  }
}

/**
 * Version 0.2 kept a team's lesson in both the store and the file, with a link between the two. A lesson that agrees
 * with its entry now stands for it. Any other stays the user's own, beside the entry.
 */
export function giveOneHome(memory: Memory, storedLinks: unknown[]): void {
  const wording = z.object({ title: z.string(), description: z.string(), applicableDomains: z.array(z.string()) });
  const link = z.object({
    workspace: z.string(),
    file: z.string(),
    entry: z.string().optional(),
    lesson: z.string(),
    base: wording,
    gone: z.boolean().optional(),
    deleted: z.boolean().optional(),
  });
  const lessons = new Map<string, FailureLesson & { conflict?: unknown; fromFile?: unknown }>(
    memory.lessons.map((lesson) => [lesson.id, lesson]),
  );
  for (const one of storedLinks.flatMap((stored) => link.safeParse(stored).data ?? [])) {
    const { workspace, file, entry, base, gone, deleted } = one;
    const lesson = lessons.get(one.lesson);
    const team = file === TEAM_FILE ? entryName({ ...base, id: entry }) : undefined;
    const id = `lesson-${hashOf(workspace, file, one.lesson)}`;
    const theirs = wording.extend({ file: z.literal(file) }).safeParse(lesson?.conflict).data;
    if (theirs) {
      Object.assign(create(memory, theirs, workspace, id), { edited: true, team });
    } else if (deleted && team) {
      Object.assign(create(memory, base, workspace, id), { edited: true, team, disabled: true });
    } else if (lesson && isOwn(lesson, workspace) && differences(lesson, base).length === 0) {
      if (team) Object.assign(lesson, { team, withdrawn: gone });
      else if (gone) lesson.disabled = true;
    }
  }
  for (const lesson of lessons.values()) {
    delete lesson.conflict;
    delete lesson.fromFile;
  }
}

/** The fields in which a command can stand. */
const LESSON_TEXTS = ['title', 'description', 'checks', 'evidence'];
const RUN_TEXTS = ['goal', 'error', 'check', 'failedAgents', 'taskPlan', 'evidence', 'fix'];

/** Version 0.2 stored a check's command as it was typed. Gives the team files that may hold a secret too, if any was found. */
export function removeSecrets({ lessons, failedRuns }: Memory): string[] | undefined {
  const found = [
    ...lessons.map((lesson) => clean(lesson, LESSON_TEXTS)),
    ...failedRuns.map((run) => clean(run, RUN_TEXTS)),
  ].flat();
  if (found.length === 0) return undefined;
  const secretWords = keywords(found.map(({ secret }) => secret).join(' '));
  const cleanGoal = (goal: string): string =>
    goal.replace(/\S+ ?/g, (word) => (secretWords.has(word.trim()) ? '' : word));
  for (const lesson of lessons) if (lesson.goals) lesson.goals = lesson.goals.map(cleanGoal);
  const files = found.flatMap(({ workspace }) => (workspace ? join(workspace, TEAM_FILE) : []));
  return [...new Set(files)].filter((file) => existsSync(file));
}

function clean(entry: { workspace?: string }, names: string[]): { secret: string; workspace?: string }[] {
  const texts = Object.fromEntries(Object.entries(entry).filter(([name]) => names.includes(name)));
  const secrets = stringsIn(texts).flatMap((text) => findSecrets(text).map(({ start, end }) => text.slice(start, end)));
  if (secrets.length === 0) return [];
  const redacted = redactDeep(texts);
  // What was redacted before may still look like a secret.
  if (JSON.stringify(redacted) === JSON.stringify(texts)) return [];
  Object.assign(entry, redacted);
  return secrets.map((secret) => ({ secret, workspace: entry.workspace }));
}

const stringsIn = (value: unknown): string[] =>
  typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(stringsIn);
