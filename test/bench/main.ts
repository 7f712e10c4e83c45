// What Darn costs. See docs/measurements.md. Name groups to run only those.
import { cpus } from 'node:os';
import { removeFolders } from '../support/folders';
import { measureBranches } from './branches';
import { measureCheckouts } from './checkouts';
import { measureEditor } from './editor';
import { measureHooks } from './hooks';
import { measureKeptCopies } from './kept-copies';
import { measureParts } from './parts';
import { measureProcesses } from './processes';
import { measureReaders } from './readers';
import { measureSandbox } from './sandbox';
import { measureUpgrades } from './upgrades';
import { measureFindings, measureVerdicts } from './verdicts';

const groups = {
  processes: measureProcesses,
  parts: measureParts,
  checkouts: measureCheckouts,
  copies: measureKeptCopies,
  upgrades: measureUpgrades,
  branches: measureBranches,
  sandbox: measureSandbox,
  readers: measureReaders,
  verdicts: measureVerdicts,
  findings: measureFindings,
  hooks: measureHooks,
  editor: measureEditor,
};

async function main() {
  console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0].model}\n`);
  console.log('| Measure | Result | Target | Met |\n| --- | --- | --- | --- |');
  const names = process.argv.slice(2);
  for (const [name, measure] of Object.entries(groups)) {
    // Upgrades need tools and registries that nothing else does.
    if (names.length > 0 ? !names.includes(name) : name === 'upgrades') continue;
    for await (const row of measure())
      console.log(`| ${row.measure} | ${row.result} | ${row.target} | ${row.isMet ? 'yes' : 'no'} |`);
  }
}

main().finally(removeFolders);
