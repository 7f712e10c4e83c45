// Loaded into every Node process of a check. In a test runner it has the results written, in the form of Jest's JSON,
// to the folder that Darn reads. What the runner does and prints stays as it is.
const { EventEmitter } = require('node:events');
const fs = require('node:fs');
const { join, resolve } = require('node:path');
const { inspect } = require('node:util');

const folder = process.env.DARN_NOTES;
const [, program = '', ...args] = process.argv;
const installed = /node_modules(?:[\\/].*)?[\\/]_?(jest|vitest|mocha)(?:[\\/]lib[\\/]cli[\\/]cli)?(?:\.[cm]?js)?$/.exec(
  program,
)?.[1];

// A runner that a test starts reports to that test.
if (folder && !process.env.PYTEST_CURRENT_TEST && !process.env.NODE_TEST_CONTEXT) {
  if (installed === 'jest') askJest();
  else if (installed === 'vitest') askVitest();
  else if (installed === 'mocha') onFirst((event, emitter) => event === 'start' && emitter.suite, followMocha);
  else if (process.execArgv.includes('--test') || usesNodeTest(program)) {
    onFirst((event) => /^test:(?:enqueue|start)$/.test(String(event)), followNodeTest);
  }
}

/** From here on the tests, and any runner that they start, get the variables that the user gave. */
function claimReport(runner) {
  delete process.env.DARN_NOTES;
  for (const name of ['NODE_OPTIONS', 'PYTEST_ADDOPTS']) {
    const own = process.env[name]?.replace(
      / ?(?:--require "[^"]*report\.cjs"|--continue-on-collection-errors.*darn-check-[^"]*")/,
      '',
    );
    if (own) process.env[name] = own;
    else delete process.env[name];
  }
  return join(folder, 'new', `${runner}.${Date.now()}.${process.pid}.json`);
}

function addFlags(...flags) {
  const end = process.argv.indexOf('--');
  process.argv.splice(end === -1 ? process.argv.length : end, 0, ...flags);
}

function askJest() {
  const report = claimReport('jest');
  if (args.some((arg) => /^--(?:json|outputFile|listTests|showConfig)/.test(arg))) return;
  addFlags('--json', `--outputFile=${report}`, '--testLocationInResults');
}

function askVitest() {
  const report = claimReport('vitest');
  // Reporters on the command line replace those of the configuration, whose files something may need.
  const configs = fs.readdirSync('.').filter((name) => /^vite(?:st)?\.config\./.test(name));
  if (/outputFile|^(?:list|bench) /m.test([`${args.join(' ')} `, ...configs.map(textOf)].join('\n'))) return;
  if (args.some((arg) => /^(?:--reporter=)?json$/.test(arg))) return;
  if (!args.some((arg) => arg.startsWith('--reporter'))) addFlags('--reporter=default');
  addFlags('--reporter=json', `--outputFile.json=${report}`);
}

/** Neither runner takes a second reporter safely, so this listens to the object that tells the first. */
function onFirst(isRunner, follow) {
  const { emit } = EventEmitter.prototype;
  let isFound = false;
  EventEmitter.prototype.emit = function watch(event, ...rest) {
    if (!isFound && isRunner(event, this)) {
      isFound = true;
      if (EventEmitter.prototype.emit === watch) EventEmitter.prototype.emit = emit;
      follow(this);
    }
    return emit.call(this, event, ...rest);
  };
}

/** The report is empty until the process ends, so that one that is killed leaves a sign. */
function openReport(runner) {
  const path = claimReport(runner);
  const { writeFileSync } = fs;
  const files = new Map();
  const report = { wasInterrupted: true };
  const save = (text) => fs.existsSync(folder) && writeFileSync(path, text);
  save('');
  process.on('exit', () => save(JSON.stringify({ ...report, testResults: [...files.values()] })));
  const entryOf = (name) => files.get(name) ?? files.set(name, { name, assertionResults: [] }).get(name);
  const add = (file, titles, status, error, line) =>
    entryOf(file).assertionResults.push({
      ancestorTitles: titles.slice(0, -1),
      title: titles.at(-1) ?? file,
      status,
      failureMessages: status === 'failed' ? [describe(error)] : [],
      location: { line },
    });
  return { report, add };
}

function describe(error) {
  const message = String(error?.message ?? error);
  const stack = String(error?.stack ?? '');
  // Chai cuts large values short in its message.
  const values = error?.showDiff ? `\nexpected: ${inspect(error.expected)}\nactual: ${inspect(error.actual)}` : '';
  return (stack.includes(message) ? stack : `${message}\n${stack}`) + values;
}

function followMocha(runner) {
  const { report, add } = openReport('mocha');
  // A hook's title names the test that it ran for, so its failure goes under the name of its suite.
  const note = (status) => (test, error) =>
    add(
      test.file ?? test.parent?.file,
      test.titlePath().slice(0, test.type === 'hook' ? -1 : undefined),
      status,
      error,
    );
  runner.on('pass', note('passed')).on('fail', note('failed')).on('pending', note('skipped'));
  runner.on('end', () => (report.wasInterrupted = runner.failures > 0 && Boolean(runner.suite.bail?.())));
}

function followNodeTest(stream) {
  const { report, add } = openReport('node');
  const open = [];
  const printed = new Map();
  stream.on('test:stderr', ({ file, message }) =>
    printed.set(resolve(file), (printed.get(resolve(file)) ?? '') + message),
  );
  stream.on('test:start', ({ name, nesting }) => {
    if (open[nesting - 1]) open[nesting - 1].isParent = true;
    open.splice(nesting, Infinity, { name });
  });
  const note = ({ name, nesting, file = program, line, skip, todo, details: { error, type } }) => {
    const path = file.startsWith('file:') ? require('node:url').fileURLToPath(file) : file;
    const ran = error ? 'failed' : 'passed';
    if (nesting === 0 && resolve(name) === path) {
      // A file stands for itself if it reported no test. That is a pass only for a plain script.
      add(path, [], !error && usesNodeTest(path) ? 'skipped' : ran, printed.get(path) ?? error);
    } else if (error ? error.failureType !== 'subtestsFailed' : type !== 'suite' && !open[nesting]?.isParent) {
      const titles = [...open.slice(0, nesting).map((parent) => parent.name), name];
      add(path, titles, (skip ?? todo ?? false) === false ? ran : 'skipped', error?.cause ?? error, line);
    }
  };
  stream.on('test:pass', note).on('test:fail', note);
  stream.on('test:diagnostic', ({ message }) => message.startsWith('duration_ms') && (report.wasInterrupted = false));
}

function usesNodeTest(path) {
  return /(?:require\(|from )['"]node:test['"]/.test(textOf(path));
}

function textOf(path) {
  try {
    return fs.statSync(path).size < 2 ** 22 ? fs.readFileSync(path, 'latin1') : '';
  } catch {
    return '';
  }
}
