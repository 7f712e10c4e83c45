import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { type Caps, loadSettings, packagePath, type RunState, type Settings, shouldDistilAfter } from '../core';

/** Leaves a run's failures to a process that holds none of our pipes, so that nobody waits for the lessons. */
export async function distilLater(run: RunState, given: Partial<Settings> & Caps): Promise<void> {
  try {
    const settings = loadSettings(given);
    if (!shouldDistilAfter(run, settings)) return;
    const { runId, workspace } = run;
    const { models, maxCostUsd, maxTokens } = settings;
    const caps = { 'max-cost': [maxCostUsd], 'max-tokens': [maxTokens], 'max-requests': [given.maxRequests] };
    const flags = Object.entries({ run: [runId], model: models, ...caps });
    const args = flags.flatMap(([flag, values]) => values.flatMap((value) => (value ? [`--${flag}=${value}`] : [])));
    const options = { cwd: workspace, detached: true, stdio: 'ignore', windowsHide: true } as const;
    await once(
      spawn(process.execPath, [packagePath('dist', 'cli.js'), 'lessons', 'distil', ...args], options),
      'spawn',
    );
  } catch {
    // The failures stay pending for the next time, and the run's own outcome must not be lost over them.
  }
}
