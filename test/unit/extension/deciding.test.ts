import assert from 'node:assert/strict';
import { DEFAULT_SETTINGS } from '../../../src/core/base/settings';
import { openProvider } from '../../../src/core/providers/catalog';
import { remedyFor } from '../../../src/core/providers/fault-words';
import { runPipeline } from '../../../src/core/run/request/start';
import { Refusals } from '../../../src/core/run/unit/work/refusals';
import { lineOf, problemsIn, stillWrong } from '../../../src/extension/diagnostics/problem-lines';
import { baseUrlsOf, suggestName } from '../../../src/extension/models/addresses';
import { readinessOf } from '../../../src/extension/models/readiness';
import { clockTime } from '../../../src/extension/words/screen-text';
import { shortNames } from '../../../src/extension/words/short-names';
import { inEditorWords, wordsOf } from '../../../src/extension/words/wording';
import { makeFolder } from '../../support/folders';

describe("The editor's words", () => {
  it("name its commands where the core's name a variable, a file or the terminal's", async () => {
    const providers = { work: { type: 'openai-compatible', baseUrl: 'http://127.0.0.1/v1', apiKeyEnv: 'UNSET_KEY' } };
    const refusal = async (provider: string) =>
      (await openProvider(provider, { settings: { ...DEFAULT_SETTINGS, providers } as never }))
        .send('smollm2-135m', { system: '', messages: [] }, { signal: new AbortController().signal, onProgress() {} })
        .catch(({ message }) => inEditorWords(message));
    const start = (models: string[]) =>
      runPipeline({
        workspace: makeFolder(),
        settings: { models },
        pipeline: { steps: [{ id: 'a', agent: 'ask', prompt: 'Hi' }] },
      }).catch(wordsOf);
    const said = [await refusal('work'), await refusal('local'), await start([]), await start(['nobody/coder'])];
    for (const text of [
      ...said,
      ...(['auth', 'model-unavailable'] as const).map((kind) => inEditorWords(remedyFor(kind))),
    ]) {
      assert.match(text as string, /Darn: (Manage Models|Set API Key)/);
      assert.doesNotMatch(text as string, /darn [a-z]|_KEY|environment|config\.json| --\w/);
    }
  });

  it('name no flag as the way past a refusal', () => {
    const refusals = new Refusals();
    refusals.addCommand('make docs');
    refusals.addChange('a.txt', undefined);
    assert.match(inEditorWords(refusals.describe()!.hint), /the step's allow; give the step's protect a list/);
  });

  it("give a time by the user's clock, and a setting by its name there", () => {
    const at = '2031-05-06T07:08:09.123Z';
    assert.equal(
      inEditorWords(`Raise maxWaitMs, or wait until ${at}.`),
      `Raise the setting darn.maxWaitMs, or wait until ${clockTime(Date.parse(at))}.`,
    );
  });
});

describe("A server's address", () => {
  it('is read as people paste it', () => {
    const meant = {
      ' llm.example.com ': ['https://llm.example.com/v1', 'https://llm.example.com'],
      'localhost:8080/v1/': ['http://localhost:8080/v1'],
      'HTTPS://a.example/v1/chat/completions/': ['https://a.example/v1'],
      'https://a.example/openai': ['https://a.example/openai', 'https://a.example/openai/v1'],
      'https://me:secret@a.example': [],
      'ftp://a.example': [],
      'my server': [],
    };
    for (const [typed, urls] of Object.entries(meant)) assert.deepEqual(baseUrlsOf(typed), urls, typed);
  });

  it('suggests a name that is free', () => {
    assert.equal(suggestName('https://api.openai.example/v1', ['OpenAI']), 'openai-2');
    assert.equal(suggestName('http://10.0.0.1/v1', []), 'server');
  });
});

describe('The check of Fix Problems', () => {
  const problem = (line: number, text = 'Unused: a (ts)', isError = true) => ({ path: 'a b.ts', line, text, isError });

  it('follows a problem that moves, and asks only for as many of a kind as were named', () => {
    const named = problemsIn(lineOf(problem(1)));
    assert.deepEqual(stillWrong(named, [problem(1)], [problem(9)]).left, [problem(9)]);
    assert.deepEqual(stillWrong(named, [problem(1), problem(2)], [problem(2)]), { left: [], added: [] });
  });

  it('counts a new error, but neither an old one nor a new warning', () => {
    const now = [problem(3, 'Old'), problem(4, 'New'), problem(5, 'Odd', false)];
    assert.deepEqual(stillWrong([], [problem(2, 'Old')], now).added, [problem(4, 'New')]);
  });
});

describe('Readiness', () => {
  const gate = (provider: string, more: object) => ({ provider, state: 'healthy', ...more }) as never;

  it('passes over a stopped model and a stopped provider, until their time is up', () => {
    const gates = [
      gate('a', { stoppedModels: { big: { reason: 'gone' } } }),
      gate('b', { state: 'stopped', until: 50 }),
    ];
    const { model, stopped } = readinessOf(['a/big', 'b/one', 'b/two', 'a/small'], gates, 10);
    assert.deepEqual([model, stopped.map(({ name }) => name)], ['a/small', ['a/big', 'b']]);
    assert.equal(readinessOf(['a/big', 'b/one'], gates, 10).model, undefined);
    assert.equal(readinessOf(['a/big', 'b/one'], gates, 60).model, 'b/one');
  });
});

describe('Short names', () => {
  it('keep only the folders that tell files apart', () => {
    const names = shortNames(['src/a/index.ts', 'src/b/index.ts', 'index.ts', 'src/a/only.ts']);
    assert.deepEqual([...names.values()], ['a/index.ts', 'b/index.ts', 'index.ts', 'only.ts']);
  });
});
