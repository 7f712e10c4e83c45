const { appendFileSync, writeFileSync } = require('node:fs');
const Module = require('node:module');

const TICK_MS = 5;

// The editor's own figure also counts the extensions that it activates at the same moment.
function timeActivation() {
  const load = Module._load;
  Module._load = function (request, ...rest) {
    if (!/darn\.darn-.*extension\.js$/.test(request)) return load.call(this, request, ...rest);
    const loading = performance.now();
    const darn = load.call(this, request, ...rest);
    const loadMs = performance.now() - loading;
    function activate(context) {
      const calling = performance.now();
      const api = darn.activate(context);
      const ms = loadMs + performance.now() - calling;
      const files = Object.keys(require.cache).filter((path) => path.includes('darn.darn-'));
      writeFileSync(process.env.ACTIVATION_FILE, JSON.stringify({ ms, files }));
      return api;
    }
    return { ...darn, activate };
  };
}

exports.activate = () => {
  timeActivation();
  let at = performance.now();
  setInterval(() => {
    const ms = performance.now() - at - TICK_MS;
    if (ms > 10) appendFileSync(process.env.PAUSES_FILE, `${Math.round(ms)}\n`);
    at = performance.now();
  }, TICK_MS);
};
