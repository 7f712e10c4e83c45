import assert from 'node:assert/strict';
import { join } from 'node:path';
import { listPipelines, loadPipeline } from '../../../src/core/pipeline/catalog';
import { makeFolder } from '../../support/folders';

const named = (name: string) => `name: ${name}\nsteps: [{ id: a, run: x }]`;

describe('the catalog of pipelines', () => {
  let workspace: string;
  before(() => {
    workspace = makeFolder({
      '.darn/pipelines/docs.YML': named('Write docs'),
      '.darn/pipelines/größe.json': '{ "steps": [{ "id": "a", "run": "x" }] }',
      '.darn/pipelines/broken.yaml': 'steps:\n  - id: a\n    run: x\n    needs: b\n    nope: 1',
      '.darn/pipelines/wide.yaml': Buffer.from(`\uFEFF${named('Wide')}`, 'utf16le'),
      '.darn/pipelines/run-goal.yaml': named('Lint/fix'),
      '.darn/pipelines/twin-a.yaml': named('Twin'),
      '.darn/pipelines/twin-b.yaml': named('Twin'),
      '.darn/pipelines/README.md': '',
      'docs/other.yaml': named('Other'),
      'other.toml': '',
      'image.yaml': Buffer.from([0x89, 0x50, 0, 1]),
    });
  });

  it("lists the workspace's files, broken ones too, in place of built-in ones of the same id", () => {
    const entries = listPipelines(workspace);
    assert.deepEqual(
      entries.filter(({ builtIn }) => !builtIn).map(({ id, name, problems }) => `${id}: ${name}, ${problems.length}`),
      [
        'broken: broken, 2',
        'docs: Write docs, 0',
        'größe: größe, 0',
        'run-goal: Lint/fix, 0',
        'twin-a: Twin, 0',
        'twin-b: Twin, 0',
        'wide: wide, 1',
      ],
    );
    assert.equal(entries.filter(({ id }) => id === 'run-goal').length, 1);
    assert.deepEqual(listPipelines(undefined), listPipelines(makeFolder()));
  });

  it('loads by id, file name, name or path', () => {
    const wanted = [
      'docs',
      'Docs.yml',
      'write DOCS',
      'Lint/fix',
      'docs/other.yaml',
      join(workspace, 'docs/other.yaml'),
    ];
    assert.deepEqual(
      wanted.map((name) => loadPipeline(workspace, name).pipeline.name),
      ['Write docs', 'Write docs', 'Write docs', 'Lint/fix', 'Other', 'Other'],
    );
  });

  const refusals = [
    ['dosc', 'not_found', /Did you mean "docs"/],
    ['gone/x.yaml', 'not_found', /no pipeline/],
    ['other.toml', 'unsupported_format', /not a \.yaml/],
    ['wide', 'unsupported_format', /UTF-8/],
    ['image.yaml', 'unsupported_format', /UTF-8/],
    ['Twin', 'validation_error', /twin-a.yaml or .*twin-b.yaml/],
    ['broken', 'validation_error', /2 problems:\n {2}line 4: .*\n {2}line 5: /],
  ] as const;
  for (const [name, code, message] of refusals) {
    it(`refuses ${name} with ${code}`, () => assert.throws(() => loadPipeline(workspace, name), { code, message }));
  }
});
