import { countRun, matches, type Reader, sections, type Told, total, upTo } from './reader';

export const cargo: Reader = {
  name: 'cargo',
  programs: /^cargo$/,
  summary: /^test result: \w+\. \d+ passed/,
  unfinished: /^ +process didn't exit successfully.*signal|^error: could not compile/,
  needs: { after: /^(?!.*fail-fast)cargo(?: \+\S+)? test(?!\S)/, flag: '--no-fail-fast' },
  prose(output) {
    const programs = sections(
      `Running \n${output}`,
      /^ *(?:Running (?:unittests )?(?:(\S+) \(.*[\\/](\w+)-\w+(?:\.exe)?\))?|Doc-tests \S+)$/,
    );
    const results = programs.flatMap(({ groups: [file, crate], body }) => {
      const said = new Map(
        sections(body, /^---- (.+) stdout ----$/, /^failures:$/m).map((some) => [some.groups[0], some.body]),
      );
      const lines = matches(
        upTo(body, /^failures:$/m),
        /^test (.+?)(?: - (?:should panic|compile(?: fail)?))? \.\.\. (ok|FAILED|ignored)\b/,
      );
      // With -q only the failures are named.
      if (lines.length === 0) return [...said].map(([title, words]) => testOf(title, 'FAILED', words, { file, crate }));
      return lines.map(([title, word]) => testOf(title, word, said.get(title), { file, crate }));
    });
    const failures = total(output, /^test result: \w+\. \d+ passed; (\d+) failed/);
    // Doc tests come last.
    const hasStopped = /^error: test failed/m.test(output) && !/^error: \d+ targets? failed/m.test(output);
    const gap = hasStopped ? 'Cargo stopped at the first test program that failed' : undefined;
    return { results, failures, testsRun: failures + total(output, /^test result: \w+\. (\d+) passed/), gap };
  },
};

export const nextest: Reader = {
  name: 'nextest',
  programs: /^nextest$/,
  summary: /^ +Summary \[.*\] +[\d/]+ tests? run/,
  unfinished: /^ +Summary \[.*\] +\d+\/\d+ tests? run/,
  needs: { after: /^(?!.*(?:fail-fast|max-fail))cargo(?: \+\S+)? nextest run(?!\S)/, flag: '--no-fail-fast' },
  prose(output) {
    const lines = sections(
      output,
      /^ +(?:TRY \d+ )?(PASS|LEAK|FAIL|TIMEOUT|ABORT|SIG[A-Z]+) \[[^\]]*\] (?:\([^)]*\) )?(\S+) (\S+)$/,
      /^(?:─{5}|-{5}| +Summary )/m,
    );
    const tests = new Map<string, Told>();
    // Failures are listed again at the end, and a test that is tried again has a line for each try.
    for (const { groups, body } of lines) {
      const [word, crate, title] = groups;
      const message = tests.get(`${crate} ${title}`)?.message || /^ *thread '[^]*/m.exec(body)?.[0];
      tests.set(`${crate} ${title}`, testOf(title, /PASS|LEAK/.test(word) ? 'ok' : 'FAILED', message, { crate }));
    }
    const results = [...tests.values()];
    return { results, testsRun: countRun(results), failures: total(output, /^ +Summary .* (\d+) failed/) };
  },
};

/** Every crate has a `src/lib.rs`, so the name begins with the crate. A doc test's line is no part of its name. */
function testOf(
  title: string,
  word: string,
  said: string | undefined,
  { file, crate }: { file?: string; crate?: string },
): Told {
  const ran = word === 'ok' ? 'passed' : 'failed';
  const outcome = word === 'ignored' ? 'skipped' : ran;
  const message = said?.replace(/^ *thread '.*?'(?: \(\d+\))? /gm, '');
  const doc = /^(\S+) - (.*?) ?\(line (\d+)\)$/.exec(title);
  if (doc)
    return { kind: 'test', name: `${doc[2]} (doc)`.trim(), file: doc[1], line: Number(doc[3]), outcome, message };
  return { kind: 'test', name: crate ? `${crate}::${title}` : title, file, outcome, message };
}
