// What comparing a workspace with its copies has shown, kept between runs.
import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { redact } from '../../base/redact';
import { hashOf } from '../../workspace/checkout/blobs';
import { jsonOrNothing } from '../../workspace/files/disk';
import type { RunLog } from '../record/log';

/** After this long it is tried again, since the project may have changed. */
const REMEMBERED_MS = 7 * 24 * 3_600_000;

type Entry = [key: string, { finding: string; at: number }];

export function recallFinding(log: RunLog, about: string[]): string | undefined {
  return new Map(entriesOf(log)).get(hashOf(JSON.stringify(about)))?.finding;
}

export function rememberFinding(log: RunLog, about: string[], finding: string): void {
  const entry: Entry = [hashOf(JSON.stringify(about)), { finding: redact(finding), at: Date.now() }];
  writeFileSync(fileOf(log), JSON.stringify([...entriesOf(log), entry]), { mode: 0o600 });
}

function entriesOf(log: RunLog): Entry[] {
  return (jsonOrNothing<Entry[]>(fileOf(log)) ?? []).filter(([, { at }]) => Math.abs(Date.now() - at) < REMEMBERED_MS);
}

function fileOf({ folder }: RunLog): string {
  return join(dirname(folder), 'compared.json');
}
