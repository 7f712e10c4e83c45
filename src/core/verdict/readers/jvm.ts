import { readFindings } from './findings';
import { readJUnit } from './junit';
import { failed, type Heard, type Reader, sections, total } from './reader';

export const maven: Reader = {
  name: 'maven',
  programs: /^mvnw?(?:\.cmd)?$/,
  summary:
    /^\[\w+\] BUILD (?:SUCCESS|FAILURE)$|^(?:\[\w+\] )?(?:Tests run: [\w ,:]+|No tests to run\.|Tests are skipped\.)$/,
  report: readClasses,
  unfinished:
    /^\[INFO\] .* SKIPPED$|^\[ERROR\] Failed to execute goal (?!\S*(?:surefire|failsafe))|^\[ERROR\].* The forked VM terminated/,
  needs: { after: /^(?!.* (?:-f(?:f|ae|n)|--fail-\S+)(?!\S))(?:\.\/)?mvnw? .*/, flag: '--fail-at-end' },
  prose(output) {
    const counts = String.raw`^(?:\[\w+\] )?Tests run: `;
    const testsRun =
      total(output, RegExp(String.raw`${counts}(\d+)[\w ,:]+$`)) -
      total(output, RegExp(String.raw`${counts}[\w ,:]+Skipped: (\d+)$`));
    const isCounted = /Tests run: |No tests to run\.|Tests are skipped\./.test(output);
    return { results: compileErrors(output, /COMPILATION ERROR/), testsRun: isCounted ? testsRun : undefined };
  },
};

export const gradle: Reader = {
  name: 'gradle',
  programs: /^gradlew?(?:\.bat)?$/,
  summary: /^BUILD (?:SUCCESSFUL|FAILED) in /,
  report: readClasses,
  unfinished: /^> Task \S*:(?:compile\w*|(?!\w*[tT]est\b)\w+) FAILED$|^> Process .* finished with non-zero exit/,
  bails: /^--fail-fast$/,
  needs: { after: /^(?!.*continue)(?:\.\/)?gradlew? .*/, flag: '--continue' },
  prose(output) {
    const tests = sections(output, /^(\S+ > .+) FAILED$/, /^$\n^\S/m).map(({ groups: [name], body }) =>
      failed(name, undefined, body),
    );
    const isOff =
      /^> Task \S*:test (?:SKIPPED|NO-SOURCE)$/m.test(output) &&
      !/^> Task \S*:test(?: (?!SKIPPED|NO-SOURCE).*)?$/m.test(output);
    const results = [...tests, ...compileErrors(output, /^> Task \S*:compile\w* FAILED/m)];
    return { results, testsRun: isOff ? 0 : undefined, failures: total(output, /^\d+ tests? completed, (\d+) failed/) };
  },
};

function readClasses(xml: string): Promise<Heard> {
  return readJUnit(xml, ({ classname = '', name }) => ({
    name: `${classname.slice(classname.lastIndexOf('.') + 1)} > ${name}`,
    file: `${classname.replace(/\$.*/, '').replaceAll('.', '/')}.java`,
  }));
}

function compileErrors(output: string, sign: RegExp): Heard['results'] {
  return sign.test(output) ? readFindings(output).results : [];
}
