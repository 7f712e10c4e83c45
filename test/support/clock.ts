/** Makes time pass `factor` times faster for the tests of the enclosing suite, so that real waits take no time. */
export function useFastClock(factor = 100) {
  const [realNow, realSetTimeout] = [Date.now, setTimeout];
  beforeEach(() => {
    const start = realNow();
    Date.now = () => start + (realNow() - start) * factor;
    const fast = (fire, ms = 0, ...args) => realSetTimeout(fire, ms / factor, ...args);
    globalThis.setTimeout = Object.assign(fast, realSetTimeout);
  });
  afterEach(() => {
    Date.now = realNow;
    globalThis.setTimeout = realSetTimeout;
  });
}
