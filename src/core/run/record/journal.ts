import { appendFileSync, closeSync, fdatasyncSync, fstatSync, mkdirSync, openSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { claim } from '../../base/owner';
import { Blobs } from '../../workspace/checkout/blobs';
import type { RunEvent } from './events';

export const JOURNAL_VERSION = 2;

export const journalFile = (folder: string): string => join(folder, 'journal.jsonl');

export const conversationsFile = (folder: string): string => join(folder, 'conversations');

/** The old bytes of changed files, and other text that is too long for an event. */
export const blobsIn = (folder: string): Blobs => new Blobs(join(folder, 'blobs'));

/** A run's events, one line of JSON each, open for appending by the one process that owns the run. */
export class Journal {
  readonly blobs: Blobs;
  private readonly release: () => void;
  private readonly descriptor: number;
  private conversations?: number;

  constructor(readonly folder: string) {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    this.release = claim(folder);
    this.descriptor = openSync(journalFile(folder), 'a', 0o600);
    this.blobs = blobsIn(folder);
  }

  /** Drops the half line that a crash may have left after the last whole event. */
  cutTo(bytes: number): void {
    truncateSync(journalFile(this.folder), bytes);
  }

  append(event: RunEvent): void {
    appendFileSync(this.descriptor, lineOf(event));
  }

  /** Gives its place, as `start+length`. They share one file, since making a file is most of what a quick unit costs. */
  keepConversation(text: string): string {
    this.conversations ??= openSync(conversationsFile(this.folder), 'a', 0o600);
    const start = fstatSync(this.conversations).size;
    appendFileSync(this.conversations, text);
    return `${start}+${Buffer.byteLength(text)}`;
  }

  /** Waits until the disk has every event. */
  flush(): void {
    fdatasyncSync(this.descriptor);
  }

  close(): void {
    closeSync(this.descriptor);
    if (this.conversations !== undefined) closeSync(this.conversations);
    this.release();
  }
}

/** Adds to a run that has ended, without taking it over: the user may be resuming it at this moment. */
export function appendLater(folder: string, event: RunEvent): void {
  appendFileSync(journalFile(folder), lineOf(event));
}

function lineOf(event: RunEvent): string {
  return `${JSON.stringify(event)}\n`;
}
