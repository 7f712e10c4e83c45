import { finding } from './findings';
import type { Heard } from './reader';

interface Sarif {
  runs: { invocations?: { executionSuccessful?: boolean }[]; results: Entry[] }[];
}

interface Entry {
  ruleId?: string;
  kind?: string;
  level?: string;
  message: { text?: string };
  suppressions?: unknown[];
  locations?: { physicalLocation?: { artifactLocation?: { uri?: string }; region?: { startLine?: number } } }[];
}

/** Warnings count if the tool failed and there is no error to explain that. Throws if the file is not whole. */
export function readSarif(text: string, hasFailed: boolean): Heard {
  const { runs } = parsed(text);
  const entries = runs
    .flatMap(({ results }) => results)
    .filter(({ kind = 'fail', suppressions }) => kind === 'fail' && !suppressions?.length);
  const errors = entries.filter(({ level }) => level === 'error');
  const warnings = entries.filter(({ level = 'warning' }) => hasFailed && level === 'warning');
  const results = (errors.length > 0 ? errors : warnings).map(({ ruleId, message, locations }) => {
    const { artifactLocation, region } = locations?.[0]?.physicalLocation ?? {};
    const file = artifactLocation?.uri?.replace(/^(?!file:).*/, decodeURIComponent);
    return finding(file, region?.startLine, `${message.text ?? ''}${ruleId ? ` [${ruleId}]` : ''}`);
  });
  const hasStopped = runs.some(({ invocations }) => invocations?.some((some) => some.executionSuccessful === false));
  return { results, gap: hasStopped ? 'its report says that the tool did not finish' : undefined };
}

function parsed(text: string): Sarif {
  let sarif: Partial<Sarif>;
  try {
    sarif = JSON.parse(text) as Partial<Sarif>;
  } catch {
    throw new Error('is cut short');
  }
  if (!Array.isArray(sarif.runs)) throw new Error('is neither JUnit XML nor SARIF');
  if (!sarif.runs.every(({ results }) => Array.isArray(results)))
    throw new Error('holds a run with no list of results');
  return { runs: sarif.runs };
}
