import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { pacer } from '../../base/time';
import { namesIn } from '../files/names';
import { hashOf } from './blobs';
import { type Listing, outerRulesOf, type Snapshot, textOf } from './snapshot';

/** Past this, files of more than a megabyte are watched but not kept. */
const MAX_PACK_BYTES = 2 * 2 ** 30;
const SMALL_FILE_BYTES = 2 ** 20;
const BATCH_BYTES = 4 * 2 ** 20;
const ROWS_A_LINE = 5000;
/** An index of another version lists other things. It still serves to find what a killed run had done. */
const VERSION = 2;

/** The first line of an index. */
interface Head {
  version?: number;
  rules: string;
  packed: number;
  id?: string;
}

/** `offset` is where the bytes are in the pack, or -1. */
type Row = [path: string, hash: string, mode: number, stamp: number, size: number, offset: number, listing?: Listing];

/**
 * A snapshot of a workspace that is kept between runs: an index, and a pack of each file's bytes. It never changes once
 * it is written, so any number of processes can share it. When the workspace has moved far from it, another is made.
 */
export class Baseline {
  private readonly rows: Row[][] = [];
  private places?: Map<string, { offset: number; size: number }>;
  private descriptor?: number;
  private batch: Buffer[] = [];
  private packed = 0;
  private written = 0;

  constructor(readonly folder: string) {}

  /** A workspace's newest whole baseline, if it has one. */
  static newest(baselines: string): Baseline | undefined {
    const name = namesIn(baselines)
      .sort()
      .findLast((some) => fs.existsSync(join(baselines, some, 'current')));
    return name === undefined ? undefined : new Baseline(join(baselines, name));
  }

  static fresh(baselines: string): Baseline {
    return new Baseline(join(baselines, `${Date.now()}-${randomBytes(3).toString('hex')}`));
  }

  /** Fills an empty snapshot. False if the index cannot be used, and then neither can the snapshot. */
  async load(snapshot: Snapshot, { anyRules = false } = {}): Promise<boolean> {
    const pause = pacer();
    try {
      const [head = '', ...lines] = (await fs.promises.readFile(join(this.folder, 'index'), 'utf8')).split('\n');
      const { version, rules, packed, id } = JSON.parse(head) as Head;
      if (!anyRules && (version !== VERSION || rules !== textOf(outerRulesOf(snapshot.root)))) return false;
      if (fs.fstatSync(this.pack('r')).size !== packed) return false;
      for (const line of lines) {
        const rows = JSON.parse(line) as Row[];
        this.rows.push(rows);
        for (const [path, hash, mode, stamp, size, , listing] of rows)
          snapshot.set(path, { hash, mode, stamp, size, listing });
        await pause();
      }
      if (id) snapshot.id = BigInt(id);
      return true;
    } catch {
      return false;
    }
  }

  /** For the first scan of a fresh baseline. */
  keep(bytes: Buffer): string | undefined {
    if (this.packed > MAX_PACK_BYTES && bytes.length > SMALL_FILE_BYTES) return undefined;
    const hash = hashOf(bytes);
    const places = this.placesByHash();
    if (places.has(hash)) return hash;
    places.set(hash, { offset: this.packed, size: bytes.length });
    this.batch.push(bytes);
    this.packed += bytes.length;
    if (this.packed - this.written > BATCH_BYTES) this.writeBatch();
    return hash;
  }

  /** Ends the first scan. */
  async save(snapshot: Snapshot): Promise<void> {
    this.writeBatch();
    const places = this.placesByHash();
    const entries = [...snapshot.entries];
    const pause = pacer();
    const rules = textOf(outerRulesOf(snapshot.root));
    const head: Head = { version: VERSION, rules, packed: this.packed, id: String(snapshot.id) };
    const lines = [JSON.stringify(head)];
    for (let from = 0; from < entries.length; from += ROWS_A_LINE) {
      const rows = entries.slice(from, from + ROWS_A_LINE).map(([path, { hash, mode = 0, stamp, size, listing }]) => {
        const row: Row = [path, hash, mode, stamp, size, places.get(hash)?.offset ?? -1];
        return listing ? [...row, listing] : row;
      });
      lines.push(JSON.stringify(rows));
      await pause();
    }
    await fs.promises.writeFile(join(this.folder, 'index'), lines.join('\n'), { mode: 0o600 });
    await new Promise((flushed) => fs.fsync(this.pack('w+'), flushed));
    fs.writeFileSync(join(this.folder, 'current'), '');
  }

  has(hash: string): boolean {
    return this.placesByHash().has(hash);
  }

  /** The bytes of a hash, if they are here and whole. */
  find(hash: string): Buffer | undefined {
    const place = this.placesByHash().get(hash);
    if (!place) return undefined;
    const bytes = Buffer.allocUnsafe(place.size);
    fs.readSync(this.pack('r'), bytes, 0, place.size, place.offset);
    if (hashOf(bytes) === hash) return bytes;
    this.retire();
    return undefined;
  }

  /** The next run makes a new one. */
  retire(): void {
    fs.rmSync(join(this.folder, 'current'), { force: true });
  }

  close(): void {
    if (this.descriptor !== undefined) fs.closeSync(this.descriptor);
    this.descriptor = undefined;
  }

  private placesByHash(): Map<string, { offset: number; size: number }> {
    if (this.places) return this.places;
    this.places = new Map();
    for (const [, hash, , , size, offset] of this.rows.flat()) if (offset >= 0) this.places.set(hash, { offset, size });
    return this.places;
  }

  private writeBatch(): void {
    fs.appendFileSync(this.pack('w+'), Buffer.concat(this.batch));
    this.batch = [];
    this.written = this.packed;
  }

  private pack(flags: 'r' | 'w+'): number {
    if (flags === 'w+') fs.mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    return (this.descriptor ??= fs.openSync(join(this.folder, 'pack'), flags, 0o600));
  }
}
