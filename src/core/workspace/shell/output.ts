import type { Readable } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';

const HEAD_BYTES = 16_000;
const TAIL_BYTES = 48_000;

/** The start and the end of a command's output, in the same memory however much it prints. */
export class BoundedOutput {
  private readonly kept = Buffer.alloc(HEAD_BYTES + TAIL_BYTES);
  total = 0;

  add(chunk: Buffer): void {
    for (let from = 0; from < chunk.length;) {
      const copied = chunk.copy(this.kept, this.position(), from);
      from += copied;
      this.total += copied;
    }
  }

  text(): string {
    if (this.total <= this.kept.length) return plain(this.kept.subarray(0, this.total));
    const tail = Buffer.concat([this.kept.subarray(this.position()), this.kept.subarray(HEAD_BYTES, this.position())]);
    // Cut between words: half of a secret would no longer be recognised as one.
    const start = plain(this.kept.subarray(0, HEAD_BYTES)).replace(/(?<=\s)\S{1,500}$/, '');
    const end = plain(tail).replace(/^\S{1,500}\s/, '');
    return `${start}\n[… ${this.total - this.kept.length} bytes left out …]\n${end}`;
  }

  /** Past the head, the buffer is a ring. */
  private position(): number {
    return this.total < HEAD_BYTES ? this.total : HEAD_BYTES + ((this.total - HEAD_BYTES) % TAIL_BYTES);
  }
}

/** What some streams give, up to a limit. */
export class FirstBytes {
  private readonly chunks: Buffer[] = [];
  private total = 0;

  constructor(
    private readonly limit: number,
    streams: (Readable | null)[],
  ) {
    for (const stream of streams) {
      stream?.on('data', (chunk: Buffer) => {
        this.total += chunk.length;
        if (!this.isCut) this.chunks.push(chunk);
      });
    }
  }

  get isCut(): boolean {
    return this.total > this.limit;
  }

  bytes(): Buffer {
    return Buffer.concat(this.chunks);
  }
}

function plain(bytes: Buffer): string {
  return stripVTControlCharacters(bytes.toString());
}
