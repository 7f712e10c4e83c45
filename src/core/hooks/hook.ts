// What every turn passes through. Most have nothing to judge, so this loads little.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { realPath } from '../base/paths';
import { redact } from '../base/redact';
import { clipMiddle } from '../base/text';
import { TEAM_FILE } from '../lessons/lesson';
import { memoryPath } from '../lessons/memory-path';
import { netChanges } from '../workspace/checkout/changes';
import { fieldsOf } from '../workspace/project';
import { foldersUp } from '../workspace/search/ignore-rules';
import type { AgentName, Answer } from './agents';
import type { HookCall } from './call';
import { isHooked } from './places';
import { SENT_BACK, Turn } from './turn';

const PROMPT_CHARS = 6000;

export async function answerHook(call: HookCall): Promise<Answer> {
  const fields = fieldsOf(call.input.trim());
  const text = (...names: string[]): string =>
    names.map((name) => fields[name]).find((value) => typeof value === 'string') ?? '';
  const places = [text('cwd'), process.cwd(), process.env.CLAUDE_PROJECT_DIR ?? ''].filter(Boolean);
  const workspace = places
    .map(realPath)
    .flatMap(foldersUp)
    .find((folder) => isHooked(folder, call.agent));
  if (!workspace) return {};
  const turn = new Turn(workspace, text('session_id', 'sessionId'));
  const unlock = await turn.lock(call.signal);
  try {
    // Other agents read Claude's settings too, so that hook gives way to any other.
    const { agent: serving = call.agent } = turn.read() ?? {};
    const mayTakeOver = call.moment === 'begin' && serving === 'claude';
    if (serving !== call.agent && isHooked(workspace, serving) && !mayTakeOver) return {};
    if (call.moment === 'begin') return await begin(turn, call.agent, text('prompt'));
    return await stop(turn, call, text('last_assistant_message', 'prompt_response'));
  } finally {
    unlock();
  }
}

async function begin(turn: Turn, agent: AgentName, typed: string): Promise<Answer> {
  if (typed.includes(SENT_BACK) && turn.read()?.last?.wasSentBack) return {};
  const prompt = clipMiddle(redact(typed), PROMPT_CHARS);
  await turn.begin({ agent, prompt, sentBack: [] });
  if (![memoryPath(), join(turn.workspace, TEAM_FILE)].some((file) => existsSync(file))) return {};
  return { context: (await import('./lessons')).lessonsFor(turn.workspace, prompt) };
}

async function stop(turn: Turn, call: HookCall, lastWords: string): Promise<Answer> {
  const notes = turn.read();
  if (!notes) return { message: 'Darn did not see this turn begin, so its work is unchecked. Try `darn verify`.' };
  const changes = await turn.changes();
  if (netChanges(changes).length === 0) return {};
  const { last } = notes;
  const isAsBefore = last !== undefined && JSON.stringify(last.changes) === JSON.stringify(changes);
  // A hook that started before the last answer was given belongs to the same stop.
  if (isAsBefore && (!last.wasSentBack || performance.timeOrigin < last.at)) return {};
  return (await import('./judge-turn')).judgeTurn(turn, notes, { ...call, changes, isAsBefore, lastWords });
}
