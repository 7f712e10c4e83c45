import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import fc from 'fast-check';
import { renderCommand, renderText, valuesUsed } from '../../../src/core/pipeline/template';
import { makeFolder } from '../../support/folders';

describe('renderText', () => {
  it('substitutes once', () => {
    assert.equal(
      renderText('{{a}} {{ b.c }} {{{a}}}', (name) => `{{${name}}}$&`),
      '{{a}}$& {{b.c}}$& {{{a}}$&}',
    );
  });

  it("leaves other languages' braces alone", () => {
    const text = '${{ inputs.x }} ${{github.sha}} ${{steps.a.outputs.b}} style={{ a: 1 }} {{.State}} {{#if x}} {{}}';
    assert.deepEqual([renderText(text, () => '!'), valuesUsed(text)], [text, []]);
  });

  it('has an escape, and takes a value after a dollar sign', () => {
    assert.equal(
      renderText('{{{{file.path}} costs ${{inputs.price}}', () => '5'),
      '{{file.path}} costs $5',
    );
  });

  it('lists each value once', () => assert.deepEqual(valuesUsed('{{a}}{{größe}}{{a}}'), ['a', 'größe']));
});

describe('renderCommand', () => {
  /** A command that prints its arguments between < and >, and what it must print for a value. */
  const commands: [string, (value: string) => string][] = [
    ['P {{v}} {{v}}{{v}}', (v) => `<${v}><${v}${v}>`],
    [`P a{{v}}b "a {{v}} b" 'a {{v}} b'`, (v) => `<a${v}b><a ${v} b><a ${v} b>`],
    [`P "it's {{v}}" '"{{v}}' \\'{{v}} "\\"{{v}}" \\\\{{v}}`, (v) => `<it's ${v}><"${v}><'${v}><"${v}><\\${v}>`],
    [`P "$(P {{v}} "{{v}}" '{{v}}'){{v}}"`, (v) => `<<${v}><${v}><${v}>${v}>`],
    ['P "$( (P {{v}}); P "(" ) {{v}}"', (v) => `<<${v}><(> ${v}>`],
    ['x=1; P $x{{v}} "$x{{v}}" ${x}{{v}} $((1+1)){{v}} `echo a`{{v}}', (v) => `<1${v}><1${v}><1${v}><2${v}><a${v}>`],
    ["# it's {{v}}\nP {{v}} # {{v}}", (v) => `<${v}>`],
    ["P a#'{{v}}' $(echo a)#{{v}} {{v}}#{{v}} \\\n {{v}}", (v) => `<a#${v}><a#${v}><${v}#${v}><${v}>`],
    ['case a in a) P {{v}};; esac', (v) => `<${v}>`],
  ];
  const hostile = fc.string({
    unit: fc.constantFrom(...'\'"`\\$(){};&|<>*?~#! \n\té=-', '$(echo no)', '{{v}}'),
    maxLength: 12,
  });

  for (const shell of ['/bin/sh', '/bin/bash'].filter(existsSync)) {
    it(`passes any value literally through ${shell}`, () => {
      const values = fc.sample(hostile, { seed: 1, numRuns: 150 });
      const scripts = values.map((value) =>
        commands.map(([template]) => renderCommand(template, () => value)).join('\n'),
      );
      const cwd = makeFolder({ file: '', script: `P() { printf '<%s>' "$@"; }\n${scripts.join("\nprintf '\\0'\n")}` });
      // With a socket as its input, bash would read the user's start-up file.
      const printed = execSync(`${shell} script`, { cwd, encoding: 'utf8', stdio: ['ignore', 'pipe', 'pipe'] });
      assert.deepEqual(
        printed.split('\0'),
        values.map((value) => commands.map(([, expected]) => expected(value)).join('')),
      );
    });
  }

  it('refuses the places where a shell would read a value again', () => {
    const templates = [
      'x `y {{v}}`',
      'x ${y:-{{v}}}',
      'x $(( {{v}} ))',
      "x $'{{v}}'",
      'x \\{{v}}',
      'x "${{inputs.v}}"',
      'cat <<END\n{{v}}\nEND',
      'cat <\\\n<END\n{{v}}\nEND',
      'x "$(case a in a) y {{v}};; esac)"',
    ];
    for (const template of templates) {
      assert.throws(() => renderCommand(template, () => 'a', 'linux'), { code: 'validation_error' }, template);
    }
    assert.throws(() => renderCommand('x {{v}}', () => 'a\0', 'linux'), /NUL/);
  });

  it('keeps a file name from becoming an option', () => {
    assert.equal(
      renderCommand('rm {{file.path}} a/{{file.path}}', () => '-rf', 'linux'),
      "rm './-rf' a/'-rf'",
    );
  });

  it('quotes for cmd.exe', () => {
    const cases = [
      ['x {{v}}', 'a & b', 'x "a & b"'],
      ['x "in {{v}}"', 'a|b\\', 'x "in a|b\\\\"'],
      ["x '{{v}}' y", 'a b', 'x "a b" y'],
      ['x dir\\{{v}}.md', 'a', 'x dir\\\\"a".md'],
      ['x {{v}}{{v}}', 'a\\', 'x "a\\a\\\\"'],
      ['x "a"{{v}}"b"', '&', 'x "a&b"'],
      ['x %HOME% {{v}}', '', 'x %HOME% ""'],
    ] as const;
    for (const [template, value, expected] of cases)
      assert.equal(
        renderCommand(template, () => value, 'win32'),
        expected,
      );
    for (const [template, value] of [
      ['x {{v}}', '"'],
      ['x {{v}}', '%PATH%'],
      ['x {{v}}', 'a\nb'],
      ['x ^{{v}}', 'a'],
      ['x "%{{v}}%"', 'a'],
    ] as const) {
      assert.throws(() => renderCommand(template, () => value, 'win32'), { code: 'validation_error' });
    }
  });
});
