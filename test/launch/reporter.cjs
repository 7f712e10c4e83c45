const { writeFileSync } = require('node:fs');
const { reporters } = require('mocha');

/** Mocha's usual report, with the counts also written to the file that DARN_TEST_RESULT names. */
module.exports = class CountingReporter extends reporters.Spec {
  constructor(runner, options) {
    super(runner, options);
    const file = process.env.DARN_TEST_RESULT;
    runner.once('end', () => {
      const { passes: passed, failures: failed, pending: skipped } = runner.stats;
      writeFileSync(file, JSON.stringify({ passed, failed, skipped }));
    });
  }
};
