/** Work that the operating system has yet to answer. */
const IN_FLIGHT = /Req|ProcessWrap|ConnectWrap|WriteWrap|Immediate/;
/** Enough turns of the event loop for a request to a server in this process to be answered. */
const QUIET_TURNS = 30;

/**
 * For the tests of the enclosing suite: whenever there is nothing to do but wait, time steps to the next timer. Work
 * itself takes its real time, so a busy machine cannot make an hour's limit run out.
 */
export function useFastClock() {
  const real = { now: Date.now, elapsed: performance.now.bind(performance), setTimeout, clearTimeout };
  const pending = new Map<NodeJS.Timeout, { due: number; fire: () => void }>();
  let [skipped, quietTurns] = [0, 0];
  let watcher: NodeJS.Immediate | NodeJS.Timeout | undefined;

  function step() {
    const waited = [...pending].filter(([timer]) => timer.hasRef());
    const isBusy = process.getActiveResourcesInfo().some((name) => IN_FLIGHT.test(name));
    quietTurns = isBusy ? 0 : quietTurns + 1;
    const next = waited.sort(([, a], [, b]) => a.due - b.due)[0]?.[1];
    watcher = next && !isBusy ? setImmediate(step) : real.setTimeout(step, 1);
    if (!next || (quietTurns < QUIET_TURNS && next.due > performance.now())) return;
    skipped += Math.max(0, Math.ceil(next.due - performance.now()));
    next.fire();
  }

  beforeEach(() => {
    Date.now = () => real.now() + skipped;
    performance.now = () => real.elapsed() + skipped;
    const set = (callback, ms = 0, ...args) => {
      const fire = () => (clear(timer), callback(...args));
      const timer = real.setTimeout(fire, ms);
      pending.set(timer, { due: performance.now() + ms, fire });
      quietTurns = 0;
      return timer;
    };
    const clear = (timer) => ((quietTurns = 0), pending.delete(timer), real.clearTimeout(timer));
    Object.assign(globalThis, { setTimeout: Object.assign(set, real.setTimeout), clearTimeout: clear });
    step();
  });

  afterEach(() => {
    if (watcher && 'refresh' in watcher) real.clearTimeout(watcher);
    else clearImmediate(watcher as NodeJS.Immediate);
    for (const timer of pending.keys()) timer.unref();
    pending.clear();
    skipped = 0;
    Date.now = real.now;
    delete performance.now;
    Object.assign(globalThis, { setTimeout: real.setTimeout, clearTimeout: real.clearTimeout });
  });
}
