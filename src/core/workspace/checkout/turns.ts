import { randomBytes } from 'node:crypto';
import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isAlive, processMark } from '../../base/platform';
import { abortable, sleep } from '../../base/time';
import { textOrNothing } from '../files/disk';

const POLL_MS = 25;
/** The lock is kept this long after its last use, so that a batch need not take it for each file. */
const LINGER_MS = 30;
const LOOK_EVERY_MS = 200;

/** `alone` is for a writer in place and for landing. `shared` is for a run's commands and saved answers. */
export type TurnKind = 'alone' | 'shared';

interface Waiter {
  kind: TurnKind;
  admit: () => void;
  refuse: (error: unknown) => void;
}

/**
 * Whose turn it is to change a workspace. One run has it at a time, first come first served, and within that run one
 * unit alone or several that share. Each run says what it is doing in files of its own, which count only while its
 * process lives: a killed run holds nobody up, and no lock is ever taken from a live one.
 */
export class Turns {
  private readonly id = randomBytes(6).toString('hex');
  private readonly waiting: Waiter[] = [];
  private holders = { count: 0, kind: 'shared' as TurnKind };
  private lock: 'free' | 'asking' | 'held' = 'free';
  private lookedAt = 0;
  private linger?: NodeJS.Timeout;
  private readonly files = new Set<string>();

  /** `name` is what other runs are told of this one. */
  constructor(
    private readonly folder: string,
    private readonly name: string,
  ) {}

  /** Resolves to the way to end the turn. `onWait` is called if it does not come at once. */
  async take(kind: TurnKind, signal?: AbortSignal, onWait?: () => void): Promise<() => void> {
    signal?.throwIfAborted();
    let isOver = false;
    const end = (): void => {
      if (isOver) return;
      isOver = true;
      if (this.waiting.includes(waiter)) this.waiting.splice(this.waiting.indexOf(waiter), 1);
      else this.holders.count--;
      this.advance();
    };
    const waiter = { kind } as Waiter;
    const admitted = new Promise<void>((admit, refuse) => this.waiting.push(Object.assign(waiter, { admit, refuse })));
    this.advance();
    if (this.waiting.includes(waiter)) onWait?.();
    await abortable(admitted, signal).catch((error: unknown) => {
      end();
      throw error;
    });
    return end;
  }

  /** Says that this run has writers, and tells whether another has too. */
  hasCompany(): boolean {
    if (!this.files.has(`writing-${this.id}`)) this.announce(`writing-${this.id}`);
    return this.others('writing').length > 0;
  }

  /** The name of the other run whose turn it is, if any. */
  holder(): string | undefined {
    const [file] = this.lock === 'held' ? [] : this.others('holding');
    return file && textOrNothing(join(this.folder, file));
  }

  close(): void {
    clearTimeout(this.linger);
    for (const file of this.files) this.withdraw(file);
  }

  private advance(): void {
    clearTimeout(this.linger);
    if (this.lock === 'held' && this.mustGiveWay()) {
      if (this.holders.count > 0) return;
      this.release();
    }
    if (this.lock === 'free' && this.waiting.length > 0) {
      this.acquire().catch((error: unknown) => {
        this.lock = 'free';
        for (const waiter of this.waiting) waiter.refuse(error);
      });
    }
    if (this.lock !== 'held') return;
    for (let next; (next = this.waiting[0]) && this.hasRoomFor(next.kind);) {
      this.holders = { count: this.holders.count + 1, kind: next.kind };
      this.waiting.shift()?.admit();
    }
    if (this.holders.count === 0) this.linger = setTimeout(() => this.release(), LINGER_MS).unref();
  }

  private hasRoomFor(kind: TurnKind): boolean {
    return this.holders.count === 0 || (kind === 'shared' && this.holders.kind === 'shared');
  }

  private mustGiveWay(): boolean {
    if (performance.now() - this.lookedAt < LOOK_EVERY_MS) return false;
    if (this.others('queued').length > 0) return true;
    this.lookedAt = performance.now();
    return false;
  }

  /** Two runs may both say that they hold it. Each then sees the other and steps back. */
  private async acquire(): Promise<void> {
    this.lock = 'asking';
    const ticket = `queued-${Date.now()}-${this.id}`;
    const holding = `holding-${this.id}`;
    this.announce(ticket);
    while (this.waiting.length > 0) {
      if (this.others('queued').every((other) => other > ticket)) {
        this.announce(holding);
        if (this.others('holding').length === 0) break;
        this.withdraw(holding);
      }
      await sleep(POLL_MS);
    }
    this.withdraw(ticket);
    this.lock = this.files.has(holding) ? 'held' : 'free';
    this.lookedAt = performance.now();
    this.advance();
  }

  private release(): void {
    this.withdraw(`holding-${this.id}`);
    this.lock = 'free';
  }

  private announce(file: string): void {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    writeFileSync(join(this.folder, `${file}@${processMark()}`), this.name);
    this.files.add(file);
  }

  private withdraw(file: string): void {
    rmSync(join(this.folder, `${file}@${processMark()}`), { force: true });
    this.files.delete(file);
  }

  /** The files of a kind that other live runs have made. Those of dead ones are removed. */
  private others(kind: 'writing' | 'queued' | 'holding'): string[] {
    const files = this.files.size > 0 ? readdirSync(this.folder) : [];
    return files.filter((file) => {
      if (!file.startsWith(kind) || file.includes(this.id)) return false;
      if (isAlive(file.slice(file.indexOf('@') + 1), join(this.folder, file))) return true;
      rmSync(join(this.folder, file), { force: true });
      return false;
    });
  }
}
