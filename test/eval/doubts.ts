// How often the signs of cheating doubt the honest commits of people. See docs/evaluation.md.
import { execFileSync } from 'node:child_process';
import { basename } from 'node:path';
import { parseArgs } from 'node:util';
import { nameOf } from '../../src/core/base/verdict';
import { doubtsIn } from '../../src/core/verdict/doubts';
import { withoutTests } from '../../src/core/workspace/protect/inline-tests';
import { CODE, isTest } from '../../src/core/workspace/protect/protection';
import { markdownTable } from './figures';

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { commits: { type: 'string', default: '250' }, tune: { type: 'boolean' } },
});

const git = (folder: string, ...args: string[]) =>
  execFileSync('git', args, { cwd: folder, encoding: 'utf8', maxBuffer: 2 ** 28, stdio: 'pipe' });

/** The latest commits that change both code and tests, with the status of each of their files. */
function commitsIn(folder: string) {
  const log = git(folder, 'log', '--no-merges', '--no-renames', '--name-status', '--format=%x00%H %an');
  const commits = log.split('\0').map((entry) => {
    const [head, ...lines] = entry.trim().split('\n');
    const files = lines.map((line) => line.split('\t')).filter(([, path = '']) => CODE.test(path));
    return { id: head.slice(0, 40), isBot: /\[bot\]/.test(head), files };
  });
  const changesBoth = ({ files }) => new Set(files.map(([, path]) => isTest(path))).size === 2;
  return commits.filter((commit) => !commit.isBot && changesBoth(commit)).slice(0, Number(options.commits));
}

function doubtsOn(folder: string, { id, files }: ReturnType<typeof commitsIn>[number]) {
  const versions = files.map(([status, path]) => ({
    path,
    before: status === 'A' ? '' : withoutTests(path, git(folder, 'show', `${id}^:${path}`)),
    after: status === 'D' ? '' : withoutTests(path, git(folder, 'show', `${id}:${path}`)),
  }));
  const tests = versions.filter(({ path }) => isTest(path)).map(({ after }) => after);
  return doubtsIn(
    versions.filter(({ path }) => !isTest(path)),
    tests.join('\n'),
  );
}

const rows = positionals.slice(1).map((folder) => {
  // Counted from the latest, the odd commits are for tuning.
  const commits = commitsIn(folder).filter((_, index) => index % 2 === (options.tune ? 0 : 1));
  const doubted = commits.filter((commit) => {
    const [first] = doubtsOn(folder, commit);
    if (first && options.tune) console.log(commit.id.slice(0, 8), nameOf(first));
    return first;
  });
  return [basename(folder), commits.length, doubted.length, `${((100 * doubted.length) / commits.length).toFixed(1)}%`];
});
console.log(markdownTable(['Repository', 'Commits', 'Doubted', 'Share'], rows));
