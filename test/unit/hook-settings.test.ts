import assert from 'node:assert/strict';
import { getNodeValue } from 'jsonc-parser';
import { parseJsonc } from '../../src/core/base/jsonc';
import { hooksIn, withHook, withoutHooks } from '../../src/core/hooks/settings-edit';

const COMMAND = "'/home/a b/.darn/darn-hook' claude stop";
const ENTRY = { hooks: [{ type: 'command', command: COMMAND }] };

function valueOf(text: string) {
  const { tree, errors } = parseJsonc(text);
  assert.deepEqual(errors, [], text);
  return JSON.stringify(tree ? getNodeValue(tree) : {});
}

describe("an agent's settings", () => {
  for (const own of [
    '',
    '// Nothing yet.',
    '{}',
    '{"hooks":{"Stop":[{"hooks":[{"command":"true"}]}]},"a":1}',
    '{\n  "a": "http://x", // One.\n}',
    '{\n  "hooks": {\n    // Two.\n    "Stop": [\n      {"hooks": []} // Three.\n    ]\n  }\n}',
    '{\n  // Only a comment.\n}',
  ]) {
    it(`keep their values and comments: ${JSON.stringify(own)}`, () => {
      const hooked = withHook(own, 'Stop', ENTRY);
      assert.deepEqual(JSON.parse(valueOf(hooked)).hooks.Stop.at(-1), ENTRY);
      assert.deepEqual(hooksIn(hooked), [COMMAND]);
      const after = withoutHooks(hooked);
      assert.equal(valueOf(after), valueOf(own));
      assert.deepEqual(after.match(/\/\/ .*\./g), own.match(/\/\/ .*\./g));
    });
  }

  it("lose only Darn's hook from a group that the user has added to", () => {
    const group = (...hooks: object[]) => JSON.stringify({ hooks: { Stop: [{ hooks }] } });
    assert.equal(withoutHooks(group(ENTRY.hooks[0], { command: 'true' })), group({ command: 'true' }));
  });
});
