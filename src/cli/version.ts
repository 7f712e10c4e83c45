import { readFileSync } from 'node:fs';
import { packagePath } from '../core';

export function readVersion(): string {
  return (JSON.parse(readFileSync(packagePath('package.json'), 'utf8')) as { version: string }).version;
}
