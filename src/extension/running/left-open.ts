// A window marks each run that it carries out or means to resume. A mark that outlasts the window tells the next one
// that the run was cut short. Marks are files because the editor's own storage is not written when it crashes.
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runsFolder } from '../../core';
import type { RunRef } from './history';

const markOf = ({ workspace, runId }: RunRef): string => join(runsFolder(workspace), runId, 'in-window');

export const isLeftOpen = (run: RunRef): boolean => existsSync(markOf(run));

export function markOpen(run: RunRef, isOpen: boolean): void {
  try {
    if (isOpen) writeFileSync(markOf(run), '');
    else rmSync(markOf(run));
  } catch {
    // The run loses only its reminder.
  }
}
