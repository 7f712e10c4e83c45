import assert from 'node:assert/strict';
import { foldLibraryFrames } from '../../src/core/base/stack-frames';

const forms = {
  Node: (n) => `    at run (/app/node_modules/runner/lib/${n}.js:3:14)\n`,
  pytest: (n) => `../env/lib/python3.11/site-packages/_pytest/${n}.py:5: in collect\n    load()\n    ^^^^^^\n`,
  Python: (n) => `  File "<frozen importlib._bootstrap>", line ${n}, in _load\n`,
};

describe('folding the frames of libraries', () => {
  for (const [name, frame] of Object.entries(forms)) {
    it(`keeps the first and the last of a stretch from ${name}`, () => {
      const around = (frames: string) => `app.py:7: in main\n    go()\n${frames}E   ValueError: no\n`;
      assert.equal(
        foldLibraryFrames(around([1, 2, 3, 4, 5].map(frame).join(''))),
        around(`${frame(1)}    (3 more frames in libraries)\n${frame(5)}`),
      );
    });
  }

  it("leaves a short stretch, the project's own frames and a compiler's errors", () => {
    const output =
      [1, 2, 3].map(forms.Node).join('') +
      '    at add (/app/src/add.js:1:2)\n'.repeat(5) +
      'node_modules/x/index.d.ts:3:4 - error TS2304\n'.repeat(5);
    assert.equal(foldLibraryFrames(output), output);
  });
});
