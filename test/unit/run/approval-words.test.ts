import assert from 'node:assert/strict';
import { describeApproval } from '../../../src/core/run/record/describe-approval';
import { Approvals } from '../../../src/core/run/asking/approvals';
import { formFor } from '../../../src/mcp/approval';
import { command, play, writer } from '../../support/play';

const request = (more: object) =>
  ({
    id: '1',
    runId: '20270102-090000-000ab12',
    runName: 'Job',
    taskId: 'job',
    step: 'job',
    unit: '',
    ...more,
  }) as never;
const long = 'word '.repeat(500);

describe("an approval's words", () => {
  it('lead with what failed, what comes next and its cost, and stay short whatever they are given', () => {
    const results = [{ kind: 'test', name: `adds ${long}`, outcome: 'failed', message: `Error: ${long}` }];
    const failure = { source: 'check', message: long, command: long, results };
    const common = { runName: long, taskId: long, inputs: { a: long, b: long }, cost: { tokens: 5 } };
    const requests = [
      { kind: 'repair', strategy: 're-prompt', failure, command: long, changed: [long] },
      { kind: 'plan', text: `${long}\n`.repeat(30) },
      { kind: 'command', text: 'a\nb\nc\nd', agent: long, cost: undefined },
    ];
    const briefs = requests.map((one) => describeApproval(request({ ...common, ...one })).brief);
    for (const brief of briefs) assert.ok(brief.length <= 9 && brief.every(({ length }) => length <= 90), `${brief}`);
    assert.match(briefs[0].join('\n'), /^Failing test.*: adds.*\nFirst error: .*\nNext: .*\nLikely cost: /);
  });

  it('show a command whole, with what is invisible in it, or not at all', () => {
    const words = (text: string) => describeApproval(request({ kind: 'command', text }));
    assert.deepEqual(words('ls  \u202e\r\nStep: safe').brief.slice(0, 2), [
      'Command, line 1: ls  \\u{202e}\\u{d}',
      'Command, line 2: Step: safe',
    ]);
    const { hidesCommand, brief, lines } = words(`echo ${long}; rm a`);
    assert.deepEqual([hidesCommand, brief.join().includes('echo'), lines[0].endsWith('; rm a')], [true, false, true]);
  });

  it('make an MCP form whose first choice denies, and whose text Markdown leaves alone', () => {
    const { message, requestedSchema } = formFor(
      request({ kind: 'command', text: 'rm -rf build/*.o cache/*.tmp ```' }),
    );
    assert.equal(requestedSchema.properties.decision.enum[0], 'deny');
    assert.match(message, /\n````\nCommand: rm -rf build\/\*\.o cache\/\*\.tmp ```\n[^]*\n````$/);
    assert.match(formFor(request({ kind: 'delete', path: '__init__.py' })).message, /```\nDelete __init__\.py\?/);
  });

  it("name a run's inputs, and hide nothing of a command from the user, though the journal does", async () => {
    const text = 'curl -u admin:s3cr3tPassw0rd postgres://app:s3cr3tPassw0rd@db/app';
    const asked = [];
    const approve = async (one) => asked.push(describeApproval(one).brief.join('\n')) < 0;
    const scene = { steps: [writer], primary: [command(text)], inputs: { target: 'staging' } };
    const { of } = await play({ ...scene, mode: 'prompt', approve });
    assert.ok(asked[0].startsWith(`Command: ${text}\n`) && asked[0].endsWith('Inputs: target=staging'), asked[0]);
    assert.doesNotMatch(JSON.stringify(of('approval-asked')), /s3cr3t/);
  });

  it('ask anew about each objection, after Approve for This Run', async () => {
    let asked = 0;
    const log = { signal: new AbortController().signal, state: { job: { inputs: {} } }, emit() {} };
    const approvals = new Approvals(log as never, async () => (asked++, { decision: 'approve-for-run' }));
    for (const name of ['adds', 'adds', 'subtracts']) {
      const failure = { message: 'A test was weakened.', results: [{ name }] };
      await approvals.ask({ step: 'job', unit: '' }, request({ kind: 'overrule', failure }));
    }
    assert.equal(asked, 2);
  });

  it('advise allowing a program, and never a variable alone', async () => {
    const steps = [{ ...writer, check: 'node -e "process.exit(1)"', maxRepairs: 0 }];
    const { result } = await play({ steps, primary: [command('NO_COLOR=1 tally'), command('PATH=. count')] });
    assert.match(result.error.hint, /add "tally" to.*add "PATH=… count" to/);
  });
});
