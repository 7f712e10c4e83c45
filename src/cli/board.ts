import { createLogUpdate } from 'log-update';
import { type Line, paint } from './style';
import { textFor } from './terminal';

const BAR_WIDTH = 20;

/** The lines at the foot of a terminal that are redrawn in place. */
export class Board {
  private readonly update = createLogUpdate(process.stderr, { showCursor: true, defaultWidth: 80, defaultHeight: 24 });

  draw(lines: Line[]): void {
    this.update(textFor(process.stderr, lines));
  }

  clear(): void {
    this.update.clear();
  }
}

export function bar(share: number): Line {
  const filled = Math.floor(Math.min(share, 1) * BAR_WIDTH);
  return [paint('cyan', '█'.repeat(filled)), paint('dim', '░'.repeat(BAR_WIDTH - filled))];
}
