const { appendFileSync } = require('node:fs');

const TICK_MS = 5;

// The processor time is given too, since on a busy machine a pause may be another program's doing.
exports.activate = () => {
  let [at, cpu] = [performance.now(), process.cpuUsage()];
  setInterval(() => {
    const [ms, { user, system }] = [performance.now() - at - TICK_MS, process.cpuUsage(cpu)];
    if (ms > 10) appendFileSync(process.env.PAUSES_FILE, `${Math.round(ms)} ${Math.round((user + system) / 1000)}\n`);
    [at, cpu] = [performance.now(), process.cpuUsage()];
  }, TICK_MS);
};
