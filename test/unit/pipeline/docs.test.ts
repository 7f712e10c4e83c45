import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { packagePath } from '../../../src/core/base/paths';
import { parsePipeline } from '../../../src/core/pipeline/parse';

const pages = ['README.md', ...readdirSync(packagePath('docs'), { recursive: true }).map((name) => `docs/${name}`)];

describe('the links in the manual', () => {
  it('lead to a file, and to a heading in it', () => {
    const read = (page: string) => readFileSync(packagePath(page), 'utf8');
    const slug = (heading: string) =>
      heading
        .toLowerCase()
        .replace(/^#+ |[^\w -]/g, '')
        .replaceAll(' ', '-');
    const broken = pages
      .filter((page) => page.endsWith('.md'))
      .flatMap((page) =>
        [...read(page).matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]*))?\)/g)].flatMap(([link, file, anchor]) => {
          const target = file ? join(dirname(page), file) : page;
          const isThere =
            existsSync(packagePath(target)) &&
            (!anchor ||
              read(target)
                .match(/^#+ .*/gm)
                .map(slug)
                .includes(anchor));
          return isThere ? [] : `${page}: ${link}`;
        }),
      );
    assert.deepEqual(broken, []);
  });
});

describe('the pipelines in the manual', () => {
  const examples = pages
    .filter((page) => page.endsWith('.md') && existsSync(packagePath(page)))
    .flatMap((page) =>
      [...readFileSync(packagePath(page), 'utf8').matchAll(/^( *)```ya?ml\r?\n([^]*?)^ *```/gm)]
        // A CI workflow has steps too, but not at its top level.
        .filter(([, indent, text]) => new RegExp(`^${indent}steps:`, 'm').test(text!))
        .map(([, , text], index) => ({ name: `${page}, example ${index + 1}`, text: text! })),
    );

  it('are found', () => assert.ok(examples.length > 0));
  for (const { name, text } of examples) it(name, () => assert.deepEqual(parsePipeline(text).problems, []));
});
