import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { makeFolder, readFiles, readTree, writeFiles } from '../../support/folders';
import { git, makeRepository } from '../../support/git';
import { fileOf, inOneTurn, migrate, migrating, oldFiles } from '../../support/migration';
import { command, edit, play, read, writer } from '../../support/play';

const sh = (cwd, line) => execSync(line, { cwd, encoding: 'utf8', stdio: 'pipe' }).trim();

function link(root, path, target) {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  symlinkSync(target, join(root, path));
}

/** In each, `file` says `old`, and `check` passes only if the code that it loads says `new`. */
const PROJECTS = {
  'an npm workspace': {
    files: {
      'package.json': '{ "private": true, "workspaces": ["packages/*"] }',
      'packages/word/package.json': '{ "name": "word", "version": "1.0.0" }',
    },
    file: ['packages/word/index.js', "module.exports = 'old';\n"],
    install: (root) => sh(root, 'npm install --offline --no-audit --no-fund'),
    check: `node -e "process.exit(+(require('word') !== 'new'))"`,
  },
  "pnpm's layout, with absolute links and a launcher that names the workspace": {
    files: {},
    file: ['packages/word/index.js', "module.exports = 'old';\n"],
    install(root) {
      const store = 'node_modules/.pnpm/tool@1/node_modules';
      writeFiles(root, {
        [`${store}/tool/cli.js`]: "process.exit(+(require('word') !== 'new'));",
        'node_modules/.bin/tool': `exec node "${root}/node_modules/tool/cli.js"`,
      });
      link(root, `${store}/word`, join(root, 'packages/word'));
      link(root, 'node_modules/tool', '.pnpm/tool@1/node_modules/tool');
    },
    check: 'sh node_modules/.bin/tool',
  },
  'an editable Python install in the project': python((root) => join(root, '.venv')),
  'an editable Python install elsewhere': python(() => makeFolder()),
  'a Go workspace': {
    files: {
      'go.work': 'go 1.18\nuse (\n./app\n./word\n)\n',
      'app/go.mod': 'module app\ngo 1.18\n',
      'app/main.go': 'package main\nimport "word"\nfunc main() { if word.Word != "new" { panic(word.Word) } }\n',
      'word/go.mod': 'module word\ngo 1.18\n',
    },
    file: ['word/word.go', 'package word\nconst Word = "old"\n'],
    install() {},
    check: 'go run ./app',
  },
  'a Cargo workspace that has been built': {
    files: {
      'Cargo.toml':
        '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n[dependencies]\nword = { path = "word" }\n[workspace]\n',
      'src/main.rs': 'fn main() { assert_eq!(word::WORD, "new"); }\n',
      'word/Cargo.toml': '[package]\nname = "word"\nversion = "0.1.0"\n',
    },
    file: ['word/src/lib.rs', 'pub const WORD: &str = "old";\n'],
    install: (root) => sh(root, 'cargo build --offline'),
    check: 'cargo run --offline',
  },
};

function python(placeOf: (root: string) => string) {
  const project = {
    files: {},
    file: ['src/word/__init__.py', "WORD = 'old'\n"],
    check: '',
    install(root) {
      const venv = placeOf(root);
      sh(root, `python3 -m venv --without-pip "${venv}"`);
      const packages = sh(root, `"${venv}/bin/python" -c "import site; print(site.getsitepackages()[0])"`);
      writeFiles(packages, { '__editable__.word.pth': `${root}/src\n` });
      project.check = `"${venv}/bin/python" -c "import word; assert word.WORD == 'new'"`;
    },
  };
  return project;
}

describe('a check in a copy', function () {
  this.timeout(240_000);
  for (const [what, project] of Object.entries(PROJECTS)) {
    it(`loads the copy's code in ${what}`, async () => {
      const [path, text] = project.file;
      const workspace = makeRepository({
        ...project.files,
        [path]: text,
        '.gitignore': 'node_modules\n.venv\ntarget\n',
      });
      project.install(workspace);
      const during = [];
      const turns = [read(path), edit(path, 'old', 'bad'), 'Done.', read(path), edit(path, 'bad', 'new'), 'Done.'];
      const primary = ({ number }) => (during.push(readFileSync(join(workspace, path), 'utf8')), turns[number - 1]);
      const run = await play({ workspace, steps: [{ ...writer, isolation: 'copy', check: project.check }], primary });
      assert.deepEqual([run.result.status, run.strategies(), run.state().notices], ['succeeded', ['re-prompt'], []]);
      assert.deepEqual(
        [...new Set(during), readFileSync(join(workspace, path), 'utf8')],
        [text, text.replace('old', 'new')],
      );
    });
  }

  it("has the uncommitted and ignored files, speaks of the workspace's paths, and cannot reach the user's git", async () => {
    const workspace = makeRepository({ 'a.txt': 'a', '.gitignore': 'local.json\n' });
    writeFiles(workspace, { 'a.txt': 'draft', 'new.txt': 'new', 'local.json': '{}' });
    const look = 'cat a.txt new.txt local.json; pwd; git stash --quiet; git tag mine';
    const steps = [{ ...writer, isolation: 'copy', allow: ['cat', 'pwd', 'git'], check: 'false', maxRepairs: 0 }];
    const run = await play({ workspace, steps, primary: [command(look)] });
    assert.ok(run.requests[1].body.messages.at(-1).content.includes(`draftnew{}${workspace}`));
    assert.deepEqual([git(workspace, 'tag'), git(workspace, 'stash', 'list'), run.files()['a.txt']], ['', '', 'draft']);
  });

  it('gives way to turns in place, with the reason, where it might load other code', async () => {
    const workspace = makeFolder(oldFiles(3));
    writeFiles(workspace, { 'check.sh': `grep -q new "${workspace}/$1"` });
    const steps = [{ ...migrate, concurrency: 3, check: 'sh check.sh {{file.path}}' }];
    const run = await play({ workspace, steps, primary: migrating() });
    assert.equal(run.result.steps[0].done, 3);
    assert.match(
      run.state().notices.join(),
      /in place, one unit at a time.*check\.sh names the workspace by its full path/,
    );
  });
});

describe('landing', () => {
  const INDEX = 'a\nb\nc\nd\ne\nf\ng\n';
  const together = { ...migrate, concurrency: 2, check: 'true', maxRepairs: 1 };

  /** Holds every first turn until two have come, so that both writers start from the same files. */
  function sideBySide(script) {
    const [waiting, seen] = [[], new Set()];
    return async (request) => {
      seen.add(fileOf(request));
      if (seen.size < 2) await new Promise((go) => waiting.push(go));
      for (const go of waiting) go();
      return script(request);
    };
  }
  const editing = (editOf) =>
    sideBySide(
      inOneTurn((request) => [
        ['read_file', { path: 'index' }],
        ['edit_file', { path: 'index', ...editOf(fileOf(request), request) }],
      ]),
    );

  it('merges two edits to one file', async () => {
    const primary = editing((file) =>
      file === 'src/0.txt' ? { old_text: 'a', new_text: 'A' } : { old_text: 'g', new_text: 'G' },
    );
    const run = await play({ files: { ...oldFiles(2), index: INDEX }, steps: [together], primary });
    assert.deepEqual([run.files().index, run.requests.length], ['A\nb\nc\nd\ne\nf\nG\n', 4]);
  });

  it('sends a conflict back on a fresh base, free of budget and with no marks', async () => {
    const primary = editing((file) => ({ old_text: 'd\n', new_text: `d\n${file}\n` }));
    const run = await play({ files: { ...oldFiles(2), index: INDEX }, steps: [together], primary });
    assert.deepEqual(run.files().index.split('\n').sort(), [...INDEX.split('\n'), 'src/0.txt', 'src/1.txt'].sort());
    assert.deepEqual([run.result.status, run.strategies(), run.requests.length], ['succeeded', [], 6]);
  });

  it('catches changes that pass alone and fail together, and keeps the innocent', async () => {
    const primary = sideBySide(migrating((file) => (/[25]/.test(file) ? 'clash' : 'new')));
    const steps = [{ ...migrate, concurrency: 6, check: 'test $(cat src/* | grep -c clash) -le 1' }];
    const run = await play({ files: oldFiles(6), steps, primary });
    const words = Object.values(run.files()).map((text) => text.split(' ')[0]);
    assert.deepEqual([run.result.steps[0].failed, words.sort()], [1, ['clash', 'new', 'new', 'new', 'new', 'old']]);
  });

  it("checks the merge with the user's own edit, and writes nothing if that fails", async () => {
    const workspace = makeFolder({ index: INDEX });
    const turns = [read('index'), edit('index', 'a', 'A'), 'Done.'];
    const primary = ({ number }) => (
      number === 3 && writeFiles(workspace, { index: INDEX.replace('g', 'G') }),
      turns[number - 1]
    );
    const steps = [{ ...writer, isolation: 'copy', maxRepairs: 0, check: 'test $(grep -c "[AG]" index) -le 1' }];
    const run = await play({ workspace, steps, primary });
    assert.deepEqual([run.code, readFiles(workspace)], ['run_failed', { index: INDEX.replace('g', 'G') }]);
  });

  it('leaves a file with unsaved changes, and all the rest of that unit', async () => {
    const workspace = makeFolder({ 'a.txt': 'a', 'b.txt': 'b' });
    const before = readTree(workspace);
    const steps = [{ isolation: 'copy', run: 'echo new | tee a.txt b.txt', maxRepairs: 0 }];
    const run = await play({ workspace, steps, isUnsaved: (path) => path === join(workspace, 'b.txt') });
    assert.match(run.result.error.message, /b\.txt could not be written, because it has unsaved changes/);
    assert.deepEqual(readTree(workspace), before);
  });
});
