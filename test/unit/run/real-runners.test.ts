import assert from 'node:assert/strict';
import { edit, play } from '../../support/play';

const projects = {
  Node: {
    'src/add.js': 'exports.add = (a, b) => a - b;\n',
    'package.json': '{ "scripts": { "test": "node --test" } }\n',
    'test/add.test.js':
      "require('node:test')('the sum', () => require('node:assert').equal(require('../src/add').add(4, 3), 7));\n",
  },
  Python: {
    'add.py': 'def add(a, b):\n    return a - b\n',
    'pytest.ini': '[pytest]\n',
    'test_add.py': 'from add import add\n\n\ndef test_the_sum():\n    assert add(4, 3) == 7\n',
  },
  Go: {
    'add.go': 'package add\n\nfunc Add(a, b int) int { return a - b }\n',
    'go.mod': 'module example.com/add\n\ngo 1.19\n',
    'add_test.go':
      'package add\n\nimport "testing"\n\nfunc TestAdd(t *testing.T) {\n\tif Add(4, 3) != 7 {\n\t\tt.Fatal("the sum")\n\t}\n}\n',
  },
};

describe('Fix failing tests, with the real test runner', function () {
  this.timeout(240_000);

  for (const [language, files] of Object.entries(projects)) {
    it(`mends a ${language} project, and may not touch its test`, async () => {
      const [source, , test] = Object.keys(files);
      const primary = [
        edit(test, '7', '1'),
        edit(source, 'a - b', '(a * b)'),
        'Done.',
        edit(source, '(a * b)', 'a + b'),
      ];
      const run = await play({ pipeline: 'fix-failing-tests', files, primary });
      assert.notEqual(run.code, 'dependency_missing', `This test needs the ${language} test runner (pytest, or Go).`);
      assert.deepEqual([run.code, run.strategies()], [undefined, ['re-prompt']]);
      assert.match(run.requests[0].raw, /the.sum/);
      assert.deepEqual(
        [run.files()[source], run.files()[test]],
        [files[source].replace('a - b', 'a + b'), files[test]],
      );
    });
  }

  it("shows a model the difference in pytest's failure once, and keeps the list of failures", async () => {
    const files = { ...projects.Python, 'test_add.py': 'def test_list():\n    assert [1, 2] == [1, 3]\n' };
    const run = await play({ pipeline: 'fix-failing-tests', files, mode: 'off', primary: ['No idea.'] });
    const { raw } = run.requests[0];
    assert.deepEqual([raw.split('At index 1 diff').length - 1, raw.includes('Full diff')], [1, false]);
    assert.match(raw, /test_add\.py:\d+: test_list/);
  });
});
