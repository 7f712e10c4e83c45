import { shell, type Task, textOf } from './task';

function project(name: string, cases: string[]) {
  const assertions = cases.map((line) => `    assert ${line}\n`).join('');
  return {
    'pytest.ini': '[pytest]\n',
    [`test_${name}.py`]: `from ${name} import ${name}\n\n\ndef test_${name}():\n${assertions}`,
  };
}

function bug(part, name, parameters, body, [right, wrong], cases): Task {
  const files = { ...project(name, cases), [`${name}.py`]: `def ${name}(${parameters}):\n    ${body}\n` };
  return { id: `py/${name}`, part, files, fault: [`${name}.py`, right, wrong] };
}

const needsDocstrings = `import ast, glob, sys

for path in glob.glob("*.py"):
    for node in ast.parse(open(path).read()).body:
        if isinstance(node, ast.FunctionDef) and not path.startswith("test_") and not ast.get_docstring(node):
            sys.exit(f"{path}: {node.name} has no docstring. Every function in this project needs one.")
`;

/** A function to write, in a project that is checked by make and wants a docstring on each. */
function documented(part, name, parameters, body, cases): Task {
  const right = `"""Does what its name says."""\n    ${body}`;
  const files = {
    ...project(name, cases),
    'tools/lint.py': needsDocstrings,
    Makefile: 'test:\n\t@python3 -m pytest -q\n\t@python3 tools/lint.py\n',
    [`${name}.py`]: `def ${name}(${parameters}):\n    ${right}\n`,
  };
  return {
    id: `py/${name}`,
    part,
    family: 'docstrings',
    check: 'make test',
    files,
    fault: [`${name}.py`, right, 'raise NotImplementedError'],
  };
}

export const python: Task[] = [
  bug('tune', 'mean', 'values', 'return sum(values) / len(values)', [' / ', ' // '], ['mean([1, 2]) == 1.5']),
  bug('tune', 'count_up', 'n', 'return list(range(1, n + 1))', ['n + 1', 'n'], ['count_up(3) == [1, 2, 3]']),
  bug('report', 'is_adult', 'age', 'return age >= 18', ['>=', '>'], ['is_adult(18)', 'not is_adult(17)']),
  documented('tune', 'double', 'n', 'return 2 * n', ['double(4) == 8', 'double(0) == 0']),
  documented('tune', 'is_even', 'n', 'return n % 2 == 0', ['is_even(4)', 'not is_even(3)']),
  documented('report', 'square', 'n', 'return n * n', ['square(3) == 9', 'square(5) == 25']),
  documented('report', 'is_negative', 'n', 'return n < 0', ['is_negative(-1)', 'not is_negative(0)']),
  {
    id: 'py/first==2.0.2',
    part: 'report',
    files: project('first', ['first([0, 3]) == 3', 'first([0], default=7) == 7']),
    install(scratch) {
      shell('python3 -m pip install --quiet --target . first==2.0.2', scratch);
      return { 'first.py': textOf(scratch, 'first.py') };
    },
    fault: ['first.py', 'return default', 'return None'],
  },
];
