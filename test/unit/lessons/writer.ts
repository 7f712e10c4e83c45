// A process that records failures when told to go. With a signal's name, it sends itself that in mid-write.
import fs from 'node:fs';
import { record } from './support';

const [name, count, signal] = process.argv.slice(2);

if (signal) {
  const { writeSync } = fs;
  fs.writeSync = ((fd: number, data: Buffer) => {
    fs.writeSync = writeSync;
    const written = writeSync(fd, data, 0, data.length >> 1);
    writeSync(1, 'halfway');
    process.kill(process.pid, signal);
    return written;
  }) as typeof writeSync;
}

process.stdin.once('data', () => {
  for (let i = 0; i < Number(count); i++) if (!record(`${name}-${i}`)) process.exit(1);
  process.exit(0);
});
process.stdout.write('ready');
