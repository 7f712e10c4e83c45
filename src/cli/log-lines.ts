import { describeEvent, type RunEvent, type RunState } from '../core';
import { type Line, paint, paintStatus } from './style';

/** What the terminal says of an event, if anything. */
export function logLines(event: RunEvent, state: RunState): Line[] {
  const text = describeEvent(event, state);
  if (!text) return [];
  switch (event.type) {
    case 'run-ended':
      return [paintStatus(event.status, text)];
    case 'step-ended':
      return [paintStatus(state.steps.get(event.step)?.status ?? '', text)];
    case 'unit-ended':
      return [paint(event.status === 'failed' ? 'red' : event.commit && !event.testEdits ? undefined : 'yellow', text)];
    case 'gate-changed':
      return [paint('red', text)];
    case 'attempt-ended':
    case 'resent':
    case 'model-switched':
    case 'notice':
      return [paint('yellow', text)];
    default:
      return [text];
  }
}
