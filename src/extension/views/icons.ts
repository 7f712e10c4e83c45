import type { Status } from '../words/attempts';
import type { Icon } from './tree';

export const ICONS = {
  pending: ['circle-large-outline', 'testing.iconUnset'],
  running: ['loading~spin'],
  done: ['pass', 'testing.iconPassed'],
  succeeded: ['pass', 'testing.iconPassed'],
  failed: ['error', 'testing.iconFailed'],
  skipped: ['debug-step-over', 'testing.iconSkipped'],
  stopped: ['warning', 'list.warningForeground'],
  paused: ['debug-pause', 'charts.blue'],
  cancelled: ['circle-slash', 'testing.iconSkipped'],
  interrupted: ['debug-disconnect', 'list.warningForeground'],
} as const satisfies Record<Status, Icon>;
