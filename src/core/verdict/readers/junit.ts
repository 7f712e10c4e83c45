import { countRun, type Heard, type Told } from './reader';

/** An element of a JUnit file, with its attributes. */
export interface Element {
  name?: string;
  classname?: string;
  file?: string;
  line?: string;
  message?: string;
  failures?: string;
  errors?: string;
  '#text'?: string;
  testsuites?: Element[];
  testsuite?: Element[];
  testcase?: Element[];
  failure?: Element[];
  error?: Element[];
  skipped?: Element[] | string;
}

type Naming = (test: Element) => Pick<Told, 'name' | 'file' | 'line'>;

/** Throws if the file is not whole. */
export async function readJUnit(xml: string, naming: Naming = byClass): Promise<Heard> {
  if (!/(?:<\/testsuites?>|<testsuites?\b[^<]*\/>)\s*(?:<!--[^<]*-->\s*)*$/.test(xml.slice(-4000))) {
    throw new Error(xml.includes('<testsuite') ? 'is cut short' : 'is neither JUnit XML nor SARIF');
  }
  const { XMLParser } = await import('fast-xml-parser');
  const parser = new XMLParser({
    ignoreAttributes: false,
    attributeNamePrefix: '',
    alwaysCreateTextNode: true,
    parseTagValue: false,
    processEntities: false,
    jPath: false,
    isArray: (_name, _path, _isLeaf, isAttribute) => !isAttribute,
  });
  const suites = suitesIn(parser.parse(xml) as Element);
  const results = suites.flatMap(({ testcase = [], file }) =>
    testcase.map((test): Told => {
      const named = naming({ file, ...test });
      const [fault] = test.failure ?? test.error ?? [];
      const outcome = fault ? 'failed' : 'passed';
      const message = fault && unescaped(wordsOf(fault));
      return {
        kind: 'test',
        ...named,
        name: unescaped(named.name),
        outcome: test.skipped && !fault ? 'skipped' : outcome,
        message,
      };
    }),
  );
  // Each failing subtest is counted, and is one more element in its test.
  const repeats = suites.flatMap(({ testcase = [] }) =>
    testcase.flatMap(({ failure = [], error = [] }) => [...failure, ...error].slice(1)),
  );
  const counts = suites
    .filter(({ testsuite }) => !testsuite)
    .map((suite) => Number(suite.failures ?? 0) + Number(suite.errors ?? 0));
  return {
    results,
    testsRun: countRun(results),
    failures: counts.reduce((sum, count) => sum + count, -repeats.length),
  };
}

function suitesIn(element: Element): Element[] {
  return [...(element.testsuites ?? []), ...(element.testsuite ?? [])].flatMap((suite) => [suite, ...suitesIn(suite)]);
}

const byClass: Naming = ({ classname, name = '', file, line }) => ({
  name: classname && classname !== file && !name.startsWith(classname) ? `${classname} > ${name}` : name,
  file,
  line: Number(line) || undefined,
});

function wordsOf({ message = '', '#text': text = '' }: Element): string {
  const [gist = ''] = message.replace(/^\w+: /, '').split(/&|\n/, 1);
  return text && text.includes(gist) ? text : `${message}\n${text}`;
}

const ENTITIES: Record<string, string> = { lt: '<', gt: '>', amp: '&', quot: '"', apos: "'" };

/** The parser would also expand entities that the file defines, and it limits how many there may be. */
function unescaped(text: string): string {
  return text.replace(/&(?:#(x[\da-f]{1,5}|\d{1,6})|(lt|gt|amp|quot|apos));/gi, (all, code?: string, name?: string) =>
    code ? String.fromCodePoint(Number(`0${code}`)) : (ENTITIES[name ?? ''] ?? all),
  );
}
