// What all runs have spent today. Each call is one appended line in the day's file, so writers need no lock.
import { appendFileSync, existsSync, mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { jsonOf } from '../base/json';
import { homePath } from '../base/paths';
import { readRange } from '../base/read-range';
import { addCall, noUsage, type Usage } from './ledger';
import type { TokenUsage } from './provider';

const DAYS_KEPT = 7;

/** How far the day's file has been added up, since a view asks every second. */
let summed = { path: '', bytes: 0, usage: noUsage() };

/** By the local calendar, over all workspaces and processes. */
export function spentToday(): Usage {
  const path = todaysFile();
  const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  if (summed.path !== path || size < summed.bytes) summed = { path, bytes: 0, usage: noUsage() };
  if (size > summed.bytes) {
    const added = readRange(path, summed.bytes, size);
    const whole = added.subarray(0, added.lastIndexOf('\n') + 1);
    for (const line of whole.toString().split('\n')) {
      // A full disk can cut a line short.
      const call = jsonOf(line) as (TokenUsage & { costUsd: number | null }) | undefined;
      if (call) addCall(summed.usage, call, call.costUsd);
    }
    summed.bytes += whole.length;
  }
  return { ...summed.usage };
}

export function recordSpending(
  { inputTokens, outputTokens, isPremiumRequest }: TokenUsage,
  costUsd: number | null,
): void {
  try {
    const path = todaysFile();
    if (!existsSync(path)) beginDay();
    appendFileSync(path, `${JSON.stringify({ inputTokens, outputTokens, isPremiumRequest, costUsd })}\n`);
  } catch {
    // The sum is only shown. Caps go by the run's own ledger.
  }
}

function beginDay(): void {
  const folder = homePath('spending');
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const days = readdirSync(folder).filter((file) => file.endsWith('.jsonl'));
  for (const file of days.sort().slice(0, 1 - DAYS_KEPT)) rmSync(homePath('spending', file), { force: true });
}

function todaysFile(): string {
  const now = new Date();
  const day = new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
  return homePath('spending', `${day}.jsonl`);
}
