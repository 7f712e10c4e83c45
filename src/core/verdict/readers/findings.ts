import { excerptOf } from '../excerpt';
import { type Heard, sections, type Told, total } from './reader';

type Place = Partial<Record<'file' | 'line' | 'column' | 'level' | 'text' | 'rule', string>>;

/** One way in which linters and compilers print their findings. */
interface Format {
  programs: RegExp;
  find: (output: string) => Place[];
  isGuess?: boolean;
}

const byPattern =
  (pattern: RegExp) =>
  (output: string): Place[] =>
    [...output.matchAll(pattern)].map(({ groups }) => ({ ...groups }));

const FORMATS: Format[] = [
  {
    programs: /^(?:(?:vue-)?tsc|tsgo|dotnet)$/,
    find: byPattern(
      /^(?<file>[^\s(][^\n(]{0,300}?)[(:](?<line>\d+)[,:](?<column>\d+)(?:\):| -) (?<level>error|warning) (?<rule>[A-Z]+\d+): (?<text>.+)/gm,
    ),
  },
  {
    programs: /^(?:eslint|stylelint|xo|next)$/,
    find: (output) =>
      sections(output, /^(\S.*)\n(?= +\d+:\d+ )/, /^\S/m).flatMap(({ groups: [file], body }) =>
        byPattern(
          /^ +(?<line>\d+):(?<column>\d+) +(?<level>error|warning) +(?<text>\S+(?: \S+)*)(?: {2,}(?<rule>.+))?$/gm,
        )(body).map((place) => ({ ...place, file })),
      ),
  },
  {
    programs: /^biome$/,
    find: byPattern(
      /^(?<file>[^\s:]+)(?::(?<line>\d+):(?<column>\d+))? (?<rule>[\w/]+) [ A-Z]*━+\n\s*(?<level>[×✖!⚠iℹ]) (?<text>.+)/gm,
    ),
  },
  {
    programs: /^(?:cargo|rustc|ruff)$/,
    find: byPattern(
      /^(?:(?<level>error|warning)(?=[[:]))?\[?(?<rule>[A-Z]+\d+|[a-z]+(?:-[a-z]+)+)?\]?:? (?:\[\*\] )?(?<text>\S.*)\n +--> (?<file>.+):(?<line>\d+):(?<column>\d+)$/gm,
    ),
  },
  {
    programs: /^mvnw?$/,
    find: byPattern(/^\[(?<level>ERROR|WARNING)\] (?<file>\S.{0,300}?):\[(?<line>\d+),(?<column>\d+)\] (?<text>.+)/gm),
  },
  {
    programs: /^(?:mypy|ruff|flake8|pylint|go|golangci-lint|gcc|clang|javac|rubocop)$/,
    isGuess: true,
    find: byPattern(
      /^(?:vet: )?(?<file>(?:[A-Z]:)?[^\s:][^\n:]{0,300}):(?<line>\d+)(?::(?<column>\d+))?:(?: (?:fatal )?(?<level>error|warning|note|info|\w+Warning):)? (?<text>\S.*)/gm,
    ),
  },
];

const ERROR = /^(?:error|×|✖)$/i;
const WARNING = /warning$|^[!⚠]$/i;
const WARNINGS_FAIL = /^(?:--max-warnings|--error-on-warnings|-Werror)$/;
const COUNT =
  /^Found (\d+) errors?\b(?! \(\d+ fixed)|^✖ \d+ problems? \((\d+) error|^Found \d+ errors? \(\d+ fixed, (\d+) remaining/;
const UNFINISHED =
  /errors prevented further checking|^Diagnostics not shown|too many errors|^error: could not compile|^Traceback \(most recent|^Node\.js v\d|^panic: /m;

/** The findings in the output of a tool that failed, and the programs that print them so. */
export function readFindings(output: string, words: string[] = []): Heard & { programs: RegExp[] } {
  const places = new Map<string, Place & { format: Format }>();
  for (const format of FORMATS) {
    for (const place of format.find(output)) {
      // Some tools say each finding twice.
      const key = [place.file, place.line, place.column, place.text].join();
      if (!places.has(key)) places.set(key, { ...place, format });
    }
  }
  const all = [...places.values()];
  const errors = all.filter(({ level = 'error' }) => ERROR.test(level));
  const warnings = all.filter(({ level = '' }) => WARNING.test(level));
  const saysNothingElse = (): boolean =>
    excerptOf(output).split(/\n+/).length <= warnings.length + 1 && !/error/i.test(output);
  const warningsFail = words.some((word) => WARNINGS_FAIL.test(word)) || /^ESLint found too many warn/m.test(output);
  const counted = warningsFail || (errors.length === 0 && saysNothingElse()) ? [...errors, ...warnings] : errors;
  const results = counted.map(({ file, line, text = '', rule, format: { isGuess } }) => ({
    ...finding(file, Number(line), rule ? `${text} [${rule}]` : text),
    isGuess,
  }));
  const gap = UNFINISHED.test(output) ? 'the tool stopped before it had looked at everything' : undefined;
  const programs = [...new Set(counted.map(({ format }) => format.programs))];
  return { results, failures: total(output, COUNT), gap, programs };
}

/** Its name stays the same when lines move. */
export function finding(file: string | undefined, line: number | undefined, text: string): Told {
  const name = text.replace(/\b(lines? |\.\w{1,4}:)\d+(?:[:-]\d+)?/g, '$1…').replace('[*] ', '');
  return { kind: 'finding', name: name.trim().slice(0, 500), file, line: line || undefined, outcome: 'failed' };
}
