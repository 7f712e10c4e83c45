import { Transform } from 'node:stream';

export const MAX_MESSAGE_BYTES: number = 10 * 2 ** 20;
/** How much of each end of a refused message is kept, to find its id. */
const END_BYTES = 200;
const NEWLINE = 10;

const ID = String.raw`"id"\s*:\s*(-?\d{1,15}|"[^"\\]*")`;
const OTHER = String.raw`"(?:jsonrpc|method)"\s*:\s*"[^"]*"`;
const FIRST_ID = new RegExp(String.raw`^\s*\{\s*(?:${OTHER}\s*,\s*)*${ID}`);
const LAST_ID = new RegExp(String.raw`${ID}\s*(?:,\s*${OTHER}\s*)*\}\s*$`);

/** Passes on each line that is within the limit, and reports any other. The transport itself would close on one. */
export function withoutBigMessages(refuse: (id: string | number | undefined) => void): Transform {
  let parts: Buffer[] = [];
  let size = 0;
  return new Transform({
    transform(chunk: Buffer, _encoding, done): void {
      for (let start = 0; start < chunk.length;) {
        const end = chunk.indexOf(NEWLINE, start) + 1 || chunk.length;
        parts.push(chunk.subarray(start, end));
        size += end - start;
        start = end;
        if (size > MAX_MESSAGE_BYTES) parts = endsOf(Buffer.concat(parts));
        if (chunk[end - 1] !== NEWLINE) break;
        if (size > MAX_MESSAGE_BYTES) refuse(idIn(Buffer.concat(parts).toString()));
        else this.push(Buffer.concat(parts));
        parts = [];
        size = 0;
      }
      done();
    },
  });
}

const endsOf = (bytes: Buffer): Buffer[] => [bytes.subarray(0, END_BYTES), bytes.subarray(-END_BYTES)];

function idIn(ends: string): string | number | undefined {
  const id = (FIRST_ID.exec(ends) ?? LAST_ID.exec(ends))?.[1];
  return id?.startsWith('"') ? id.slice(1, -1) : id && Number(id);
}
