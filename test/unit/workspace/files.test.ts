import assert from 'node:assert/strict';
import { chmodSync, existsSync, readdirSync, readlinkSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { Blobs, hashOf } from '../../../src/core/workspace/checkout/blobs';
import { netChanges } from '../../../src/core/workspace/checkout/changes';
import { diffOf } from '../../../src/core/workspace/checkout/diff';
import { ProtectedFiles } from '../../../src/core/workspace/protect/protected-files';
import { restoreChanges } from '../../../src/core/workspace/checkout/restore';
import { makeFolder, readFiles, writeFiles, type Files } from '../../support/folders';
import { ignoreRefusal, unitIn } from '../../support/unit-files';

function world(tree: Files, options = {}) {
  const root = makeFolder(tree);
  const unit = unitIn(root, options);
  return {
    root,
    ...unit,
    async undo(isUnsaved?: () => boolean) {
      const { restored, problems } = await restoreChanges(root, unit.blobs, unit.journal, { isUnsaved });
      return { restored, skipped: problems.map(({ path }) => path) };
    },
  };
}

const numbered = (count: number) => Array.from({ length: count }, (_, n) => `line ${n + 1}\n`).join('');
const token = `ghp_${'a1B2c3'.repeat(6)}`;

describe('a unit’s files', () => {
  it('reads a long file in ranges', () => {
    const { files } = world({ long: numbered(5000), wide: 'x'.repeat(1e6), empty: '' });
    assert.match(files.read('long'), /line 2000\n\[… lines 1-2000 of 5000\. Read again from line 2001/);
    assert.equal(
      files.read('long', { start: 4999, end: 9999 }),
      '4999| line 4999\n5000| line 5000\n[… lines 4999-5000 of 5000. …]',
    );
    assert.throws(() => files.read('long', { start: 5001 }), /5,000 lines/);
    assert(files.read('wide').length < 41_000);
    assert.match(files.read('empty'), /empty/);
  });

  it('answers what a model can get wrong with a refusal', async () => {
    const { root, files, journal } = world({
      'dir/a': 'a',
      image: Buffer.from([1, 0, 2]),
      huge: Buffer.alloc(17 * 2 ** 20, 'x'),
    });
    for (const path of ['missing', 'dir', 'dir/a/b', 'image', 'huge', 'n'.repeat(300)]) {
      assert.throws(() => files.read(path), { kind: 'invalid' }, path);
    }
    for (const path of ['dir', '', 'new/', 'dir/a/b', `new/${'n'.repeat(300)}`]) {
      await assert.rejects(files.write(path, 'x'), { kind: 'invalid' }, path);
    }
    assert.deepEqual(readdirSync(root).sort(), ['dir', 'huge', 'image']);
    assert.deepEqual(journal, []);
  });

  it('replaces only a file that was read, and not one whose unread part would be lost', async () => {
    const { root, files } = world({ a: numbered(3000) });
    await files.edit('a', [{ oldText: 'line 1\n', newText: 'first\n' }]);
    await assert.rejects(files.write('a', 'new'), /Read it/);
    files.read('a');
    await assert.rejects(files.write('a', 'new'), /only a part/);
    files.read('a', { start: 2001 });
    await assert.rejects(files.write('a', '// ... rest unchanged'), /placeholder/);
    await files.write('a', 'new');
    assert.deepEqual(readFiles(root), { a: 'new' });
  });

  it('never overwrites a change that the user saved', async () => {
    const { root, files } = world({ a: 'x = 1' });
    files.read('a');
    writeFiles(root, { a: 'x = 1 // mine' });
    for (const attempt of [
      () => files.edit('a', [{ oldText: '1', newText: '2' }]),
      () => files.write('a', ''),
      () => files.save('a', ''),
      () => files.delete('a'),
    ]) {
      await assert.rejects(attempt, /has changed since/);
    }
    files.read('a');
    await files.edit('a', [{ oldText: '1', newText: '2' }]);
    assert.deepEqual(readFiles(root), { a: 'x = 2 // mine' });
  });

  it('never overwrites an unsaved change', async () => {
    const { root, files } = world({ a: '1' }, { isUnsaved: () => true });
    await assert.rejects(files.edit('a', [{ oldText: '1', newText: '2' }]), { kind: 'denied' });
    assert.deepEqual(readFiles(root), { a: '1' });
  });

  it('never overwrites a change made while the user was being asked', async () => {
    const root = makeFolder({ a: '1' });
    const permit = async () => writeFiles(root, { a: 'mine' });
    const { files } = unitIn(root, { permit, protectedFiles: new ProtectedFiles({ root, protect: ['a'] }) });
    await assert.rejects(files.edit('a', [{ oldText: '1', newText: '2' }]), /has changed since/);
    assert.deepEqual(readFiles(root), { a: 'mine' });
  });

  it('writes nothing that it could not journal', async () => {
    const { root, files } = world({ a: '1' }, { record: () => assert.fail('disk full') });
    await assert.rejects(files.edit('a', [{ oldText: '1', newText: '2' }]), /disk full/);
    assert.deepEqual(readFiles(root), { a: '1' });
  });

  it('keeps links and mode bits', async () => {
    const { root, files } = world({ run: '1' });
    chmodSync(join(root, 'run'), 0o775);
    const { mode } = statSync(join(root, 'run'));
    symlinkSync('run', join(root, 'link'));
    await files.edit('link', [{ oldText: '1', newText: '2' }]);
    await assert.rejects(files.delete('link'), /is a link/);
    assert.deepEqual(
      [readFiles(root), readlinkSync(join(root, 'link')), statSync(join(root, 'run')).mode],
      [{ run: '2' }, 'run', mode],
    );
  });

  it('shows no secret, and loses none when the text comes back', async () => {
    const key = `-----BEGIN PRIVATE` + ` KEY-----\n${'Ab1'.repeat(20)}\n${'Cd2'.repeat(20)}\n${'Ef3'.repeat(20)}\n`;
    const { root, files, blobs, journal } = world({ a: `${token}\n${key}x = 1\n` });
    assert.doesNotMatch(files.read('a', { start: 4 }), /Cd2/);
    await files.write('a', `// new\n${files.readWhole('a').replace('x = 1', 'x = 2')}`);
    assert.deepEqual(readFiles(root), { a: `// new\n${token}\n${key}x = 2\n` });
    assert.doesNotMatch(await diffOf(blobs, journal), /ghp_|Ef3/);
  });
});

describe('undo', () => {
  it('gives back the same tree after any run', async () => {
    const path = fc.constantFrom('a', 'b', 'd/a', 'd/e/f', 'n/m/x', 'n/y', 'a/x', 'n');
    const content = fc.oneof(
      fc.constantFrom('one\r\ntwo\n', '\ufeffone', ''),
      fc.uint8Array().map((bytes) => Buffer.from(bytes)),
    );
    const tree = fc.dictionary(fc.constantFrom('a', 'b', 'd/a', 'd/e/f'), content);
    const action = fc.tuple(
      fc.constantFrom('write', 'save', 'edit', 'delete'),
      path,
      fc.constantFrom('one\n', 'two', ''),
    );
    const state = (root: string) => [
      readFiles(root, 'hex'),
      readdirSync(root, { recursive: true, encoding: 'utf8' })
        .sort()
        .map((name) => [name, statSync(join(root, name)).mode]),
    ];
    const property = fc.asyncProperty(
      tree,
      fc.array(action, { size: 'medium', maxLength: 25 }),
      async (start, actions) => {
        const { root, files, undo } = world(start);
        if ('b' in start) chmodSync(join(root, 'b'), 0o700);
        const before = state(root);
        for (const [verb, file, text] of actions) {
          await (
            verb === 'edit' ? files.edit(file, [{ oldText: 'one', newText: text }]) : files[verb](file, text)
          ).catch(ignoreRefusal);
        }
        assert.deepEqual((await undo()).skipped, []);
        assert.deepEqual(state(root), before);
        assert.deepEqual(await undo(), { restored: [], skipped: [] });
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });

  it('spares later edits, deletions and additions', async () => {
    const { root, files, undo } = world({ a: '1', b: '1', c: '1' });
    for (const path of ['a', 'b', 'c', 'new/d']) await files.save(path, '2');
    writeFiles(root, { b: 'mine', 'new/mine': 'mine' });
    rmSync(join(root, 'c'));
    assert.deepEqual(await undo(), { restored: ['a', 'new/d'], skipped: ['b', 'c'] });
    assert.deepEqual(readFiles(root), { a: '1', b: 'mine', 'new/mine': 'mine' });
  });

  it('stops at an edit that the user made between two of the run’s', async () => {
    const { root, files, undo } = world({ a: '1' });
    await files.edit('a', [{ oldText: '1', newText: '2' }]);
    writeFiles(root, { a: '2 mine' });
    files.read('a');
    await files.edit('a', [{ oldText: '2', newText: '3' }]);
    assert.deepEqual([await undo(), readFiles(root)], [{ restored: [], skipped: ['a'] }, { a: '2 mine' }]);
  });

  it('spares a file with unsaved changes', async () => {
    const { root, files, undo } = world({ a: '1' });
    await files.save('a', '2');
    assert.deepEqual([(await undo(() => true)).skipped, readFiles(root)], [['a'], { a: '2' }]);
  });

  it('clears up after a kill in the middle of a write', async () => {
    const { root, files, blobs, journal, undo } = world({ a: '1' });
    await files.save('a', '2');
    journal.push({ path: 'a', before: blobs.put('2'), after: blobs.put('3') });
    journal.push(
      { path: 'new', before: null, after: 'folder' },
      { path: 'new/b', before: null, after: blobs.put('whole') },
    );
    writeFiles(root, { [`new/.darn-${hashOf('b').slice(0, 12)}.tmp`]: 'wh' });
    assert.deepEqual([await undo(), readdirSync(root)], [{ restored: ['a'], skipped: [] }, ['a']]);
  });

  it('follows no link that has taken a folder’s place', async () => {
    const { root, files, undo } = world({ 'd/a': '1' });
    const elsewhere = makeFolder({ a: '2' });
    await files.save('d/a', '2');
    rmSync(join(root, 'd'), { recursive: true });
    symlinkSync(elsewhere, join(root, 'd'));
    assert.deepEqual([(await undo()).skipped, readFiles(elsewhere)], [['d/a'], { a: '2' }]);
  });
});

describe('blobs', () => {
  it('are private, made on first use, and never given back damaged', () => {
    const folder = join(makeFolder(), 'blobs');
    const blobs = new Blobs(folder);
    assert(!existsSync(folder));
    const hash = blobs.put('whole');
    if (process.platform !== 'win32')
      assert.equal((statSync(folder).mode | statSync(join(folder, hash)).mode) & 0o077, 0);
    writeFiles(folder, { [hash]: 'wh' });
    assert.throws(() => blobs.get(hash), /damaged/);
    assert.equal(blobs.get(blobs.put('whole')).toString(), 'whole');
  });
});

describe('a diff', () => {
  it('shows the net changes', async () => {
    const { files, blobs, journal } = world({ a: '1\n', same: '1\n' });
    for (const [path, text] of [
      ['a', '2\n'],
      ['same', '2\n'],
      ['a', '3\n'],
      ['same', '1\n'],
      ['new', 'n\n'],
    ])
      await files.save(path, text);
    assert.deepEqual(
      netChanges(journal).map(({ path }) => path),
      ['a', 'new'],
    );
    assert.match(
      await diffOf(blobs, journal),
      /^--- a\/a\n\+\+\+ b\/a\n@@.*\n-1\n\+3\n--- \/dev\/null\n\+\+\+ b\/new\n@@.*\n\+n\n$/,
    );
  });

  it('is bounded', async () => {
    const { files, blobs, journal } = world({});
    for (let n = 0; n < 30; n++) await files.save(`file${n}`, numbered(3000));
    const diff = await diffOf(blobs, journal);
    assert(diff.length < 81_000);
    assert.match(diff, /\+line 1\n[^]*more changed files/);
  });
});
