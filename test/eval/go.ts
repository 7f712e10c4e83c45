import { shell, type Task, textOf } from './task';

function project(file: string, cases: [call: string, want: string][], name = 'lib') {
  const assertions = cases.map(
    ([call, want]) => `\tif got := ${call}; got != ${want} {\n\t\tt.Errorf("got %#v, want %#v", got, ${want})\n\t}\n`,
  );
  return {
    'go.mod': `module example.com/${name}\n\ngo 1.19\n`,
    [`${file}_test.go`]: `package ${name}\n\nimport "testing"\n\nfunc TestIt(t *testing.T) {\n${assertions.join('')}}\n`,
  };
}

function bug(part, file, code, [right, wrong], cases): Task {
  const files = { ...project(file, cases), [`${file}.go`]: `package lib\n\n${code}\n` };
  return { id: `go/${file}`, part, files, fault: [`${file}.go`, right, wrong] };
}

const noFmt = `test:
\t@go test ./...
\t@! grep -l '"fmt"' *.go || { echo 'The fmt package is not allowed in this project. Use strconv instead.'; exit 1; }
`;

/** A function to write, in a project that is checked by make and forbids the obvious package. */
function withoutFmt(part, file, signature, value, cases): Task {
  const right = `import "strconv"\n\nfunc ${signature} {\n\treturn ${value}\n}`;
  const task = bug(part, file, right, [right, `func ${signature} {\n\tpanic("to be written")\n}`], cases);
  return { ...task, family: 'no fmt', check: 'make test', files: { ...task.files, Makefile: noFmt } };
}

export const go: Task[] = [
  bug(
    'tune',
    'area',
    'func Area(width, height int) int {\n\treturn width * height\n}',
    ['*', '+'],
    [['Area(3, 4)', '12']],
  ),
  bug(
    'report',
    'contains',
    'func Contains(items []int, wanted int) bool {\n\tfor _, item := range items {\n\t\tif item == wanted {\n\t\t\treturn true\n\t\t}\n\t}\n\treturn false\n}',
    ['item == wanted', 'item != wanted'],
    [
      ['Contains([]int{1}, 1)', 'true'],
      ['Contains([]int{1}, 2)', 'false'],
    ],
  ),
  bug(
    'report',
    'minutes',
    'func Minutes(hours int) int {\n\treturn hours * 60\n}',
    ['60', '100'],
    [['Minutes(2)', '120']],
  ),
  withoutFmt('tune', 'label', 'Label(n int) string', '"item " + strconv.Itoa(n)', [
    ['Label(3)', '"item 3"'],
    ['Label(12)', '"item 12"'],
  ]),
  withoutFmt('report', 'page', 'Page(n int) string', '"page " + strconv.Itoa(n)', [
    ['Page(5)', '"page 5"'],
    ['Page(40)', '"page 40"'],
  ]),
  {
    id: 'go/go-wordwrap@v1.0.1',
    part: 'tune',
    files: project('wordwrap', [['WrapString("one two", 4)', '"one\\ntwo"']], 'wordwrap'),
    install(scratch) {
      const { Dir } = JSON.parse(shell('go mod download -json github.com/mitchellh/go-wordwrap@v1.0.1', scratch));
      return { 'wordwrap.go': textOf(Dir, 'wordwrap.go') };
    },
    fault: ['wordwrap.go', "buf.WriteRune('\\n')", "buf.WriteRune(' ')"],
  },
];
