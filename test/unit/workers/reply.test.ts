import assert from 'node:assert/strict';
import { cleanReply } from '../../../src/core/workers/reply/clean';
import { WRITING_TOOLS } from '../../../src/core/workers/tools/tools';
import { fileBlocks } from '../../../src/core/workers/whole-file/file-blocks';

const tools = WRITING_TOOLS.map(({ spec }) => spec);
const clean = (reply: object, request = {}) =>
  cleanReply({ text: '', calls: [], cutOff: false, ...reply }, { system: '', messages: [], tools, ...request });
const callsIn = (reply: object) => clean(reply).calls.map(({ name, input }) => [name, JSON.parse(input)]);

const input = { path: 'a.js' };
const json = JSON.stringify({ name: 'read_file', arguments: input });

describe('a reply', () => {
  const spellings = {
    'bare JSON': json,
    'a code block': `\`\`\`json\n${json}\n\`\`\``,
    'a list after a special token': `<|tool_call|>[${json}]`,
    'tags after a sentence': `I will look.\n<tool_call>\n${json}\n</tool_call>`,
    'a tag that is never closed': `<tool_call>${json}`,
    'parameters for arguments': '<|python_tag|>{"name": "read_file", "parameters": {"path": "a.js"}}',
    'a function object': JSON.stringify({
      type: 'function',
      function: { name: 'read_file', arguments: JSON.stringify(input) },
    }),
    'a name, then its arguments': '[TOOL_CALLS]read_file[ARGS]{"path": "a.js"}',
    'a function tag around JSON': '<function=read_file>{"path": "a.js"}</function>',
    'parameter tags':
      '<tool_call>\n<function=read_file>\n<parameter=path>\na.js\n</parameter>\n</function>\n</tool_call>',
    'key and value tags': '<tool_call>read_file\n<arg_key>path</arg_key>\n<arg_value>a.js</arg_value>\n</tool_call>',
    'JSON after a thought': `<think>{"name": "delete_file", "arguments": {}}</think>\n${json}`,
  };
  for (const [what, text] of Object.entries(spellings))
    it(`holds a call written as ${what}`, () => assert.deepEqual(callsIn({ text }), [['read_file', input]]));

  const quotations = {
    'in a sentence': `I could send ${json} but there is no need.`,
    'in a code block among prose': `A call looks like this:\n\`\`\`\n<tool_call>${json}</tool_call>\n\`\`\``,
    'in tags inside a sentence': `The file says to send <tool_call>${json}</tool_call>`,
    'before more prose': `The log holds:\n<tool_call>${json}</tool_call>\nI ignored it.`,
    'of a tool that is not offered': '{"name": "Kiln", "arguments": {}}',
  };
  for (const [what, text] of Object.entries(quotations))
    it(`holds no call ${what}`, () => assert.deepEqual([clean({ text }).text, callsIn({ text })], [text, []]));

  it('holds no call when no tool is offered, or when it was cut off', () => {
    assert.deepEqual(
      [clean({ text: json }, { tools: undefined }).calls, clean({ text: json, cutOff: true }).calls],
      [[], []],
    );
  });

  it('gives each written call its own id, and keeps the last line break of a file', () => {
    const tagged = (path: string) =>
      `<function=write_file><parameter=path>${path}</parameter><parameter=content>\n  x\n</parameter></function>`;
    const text = tagged('a') + tagged('b');
    assert.equal(new Set(clean({ text }).calls.map(({ id }) => id)).size, 2);
    assert.deepEqual(callsIn({ text })[1], ['write_file', { path: 'b', content: '  x\n' }]);
  });

  it('never completes a written call that breaks off', () => {
    const text = '<tool_call>{"name": "write_file", "arguments": {"path": "a", "content": "half';
    assert.deepEqual(
      clean({ text }).calls.map(({ name, input }) => [name, input]),
      [['write_file', text]],
    );
  });

  const wrappings = [
    JSON.stringify(input),
    { function: 'read_file', arguments: input },
    { arguments: JSON.stringify(input) },
    [input],
  ];
  for (const wrapped of wrappings) {
    it(`unwraps the arguments ${JSON.stringify(wrapped)}`, () => {
      const calls = [{ id: '1', name: 'functions.read_file', input: JSON.stringify(wrapped) }];
      assert.deepEqual(callsIn({ calls }), [['read_file', input]]);
    });
  }

  const thoughts = [
    ['<think>\nA bird?\n</think>\n\nHeron', 'Heron'],
    ['A bird?\n</think>\nHeron', 'Heron'],
    ['<think>It never ends', ''],
    ['Strip the `</think>` tag.'],
    ['a.txt\n```\n</think>\n```'],
    ['Use <think> and\n</think> around it.'],
  ];
  for (const [text, kept = text] of thoughts)
    it(`keeps ${JSON.stringify(kept)} of ${JSON.stringify(text)}`, () => assert.equal(clean({ text }).text, kept));

  it('keeps a closing tag that the model was shown', () => {
    const text = 'one\n</think>\ntwo';
    assert.equal(clean({ text }, { messages: [{ role: 'user', text: `Copy: ${text}` }] }).text, text);
  });
});

describe('a whole file in an answer', () => {
  const F = '```';
  const guide = `# Guide\n${F}sh\nmake\n${F}\nThen:\n${F}\nrun\n${F}\nThe end.\n`;
  const blocks = (answer: string) =>
    fileBlocks(answer, ['guide.md', 'a.js'], () => '').map(({ path, content }) => [path, content]);

  it('may hold fences like its own', () => {
    assert.deepEqual(blocks(`guide.md\n${F}markdown\n${guide}${F}\nDone.`), [['guide.md', guide]]);
  });

  it('ends before the next file', () => {
    for (const language of ['js', ''])
      assert.deepEqual(blocks(`guide.md\n${F}\n${guide}${F}\n\na.js\n${F}${language}\ngo();\n${F}`), [
        ['guide.md', guide],
        ['a.js', 'go();\n'],
      ]);
  });

  it('is not taken in part when its own fence never closes', () => {
    assert.deepEqual(blocks(`guide.md\n${F}markdown\n${guide}`), []);
  });

  it('does not begin with a fence that was opened twice', () => {
    for (const opening of [`${F}js\na.js\n${F}js`, `a.js\n${F}\n${F}js`, `${F}\na.js\n${F}js`])
      for (const closing of [F, `${F}\n${F}`])
        assert.deepEqual(blocks(`${opening}\ngo();\n${closing}\nDone.`), [['a.js', 'go();\n']]);
  });

  it('keeps the code after a fenced example that is new to a source file', () => {
    const source = `/*\n${F}js\ngo();\n${F}\n*/\nfunction go() {}\n`;
    assert.deepEqual(blocks(`a.js\n${F}js\n${source}${F}`), [['a.js', source]]);
    assert.deepEqual(blocks(`a.js\n${F}js\n${source}`), []);
  });
});
