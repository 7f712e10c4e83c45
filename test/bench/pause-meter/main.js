const { appendFileSync } = require('node:fs');

const TICK_MS = 5;

exports.activate = () => {
  let at = performance.now();
  setInterval(() => {
    const ms = performance.now() - at - TICK_MS;
    if (ms > 10) appendFileSync(process.env.PAUSES_FILE, `${Math.round(ms)}\n`);
    at = performance.now();
  }, TICK_MS);
};
