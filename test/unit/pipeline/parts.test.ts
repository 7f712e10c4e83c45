import assert from 'node:assert/strict';
import { schemaErrors } from '../../../src/core/pipeline/answer-schema';
import { graphProblems, inDependencyOrder } from '../../../src/core/pipeline/graph';
import { resolveInputs } from '../../../src/core/pipeline/inputs';

describe('the step graph', () => {
  /** `a:bc` is a step a that needs b and c. */
  const graph = (text: string) => text.split(' ').map((step) => ({ id: step[0]!, needs: [...step.slice(2)] }));

  it('puts steps after their needs, and otherwise keeps their order', () => {
    assert.deepEqual(
      inDependencyOrder(graph('d:bc b:a c:a a e')).map(({ id }) => id),
      [...'abcde'],
    );
  });

  it('blames a cycle once, and not the steps behind it', () => {
    const problems = graphProblems(graph('d:a a:b b:c c:a'));
    assert.deepEqual(
      problems.map(({ index }) => index),
      [3],
    );
    assert.match(problems[0]!.message, /c → a → b → c/);
  });
});

describe('resolveInputs', () => {
  const pipeline = { name: '', steps: [], inputs: { style: { default: 'TSDoc' }, constructor: {} } };

  it('fills in defaults, and keeps an empty value', () => {
    assert.deepEqual(resolveInputs(pipeline, { constructor: '' }), { style: 'TSDoc', constructor: '' });
  });

  it('names unknown and missing inputs together', () => {
    assert.throws(() => resolveInputs(pipeline, { stile: 'x' }), {
      code: 'validation_error',
      message: /Did you mean "style".*"constructor" is required/,
    });
  });
});

describe('schemaErrors', () => {
  const schema = Object.freeze({
    type: 'object',
    required: ['constructor'],
    properties: { constructor: {}, tags: { type: 'array', items: { $ref: '#/$defs/tag' } } },
    additionalProperties: false,
    $defs: { tag: { type: 'string' } },
  });

  it('passes a good answer', async () =>
    assert.deepEqual(await schemaErrors(schema, { constructor: 1, tags: ['a'] }), []));

  it('says where each mistake is, once', async () => {
    const errors = await schemaErrors(schema, { tags: ['a', 2], größe: 1 });
    assert.deepEqual(
      errors.map((error) => error.split(':')[0]),
      ['The answer', '/tags/1', '/größe'],
    );
  });
});
