import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

export function memoryPath(): string {
  return resolve(process.env.BUFF_MEMORY_DIR || join(homedir(), '.buff', 'memory'), 'failure-lessons.json');
}
