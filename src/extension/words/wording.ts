import { clockTime } from './screen-text';

/**
 * The core words a message for all surfaces at once: it may offer a terminal's way beside the editor's, name a setting
 * as `config.json` does, or give a time in UTC. This leaves the editor's way, its settings' names and the user's clock.
 */
export function inEditorWords(text: string): string {
  return REWORDINGS.reduce((so, [found, instead]) => so.replace(found, instead), text).replace(UTC_TIME, (stamp) => {
    const at = Date.parse(stamp.replace(/ ?UTC$/, 'Z'));
    return Number.isNaN(at) ? stamp : clockTime(at);
  });
}

/** An error's message and hint. */
export function wordsOf({ message, hint }: { message: string; hint: string }): string {
  return inEditorWords(`${message} ${hint}`);
}

const UTC_TIME = /\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z| ?UTC)/g;

const REWORDINGS: [found: RegExp, instead: string][] = [
  [/Darn: Choose Models/g, 'Darn: Manage Models'],
  [/(?:Set \w+|Run "darn [^"]*"), or (?:run )?(?=Darn: )/g, 'Run '],
  [/,? or (?:`darn [^`]*`|the environment\b|list "models" in config\.json)/g, ''],
  [/add the provider to "providers" in config\.json/g, 'add its server with Darn: Manage Models'],
  [/Add another one to "models"/g, 'Add another one with Darn: Manage Models'],
  [/: --check …/g, ' with `darn resume --check` in a terminal, or start a new run.'],
  // A row shows the end of its run's id.
  [/(?<=\b[Rr]un )\d{8}-\d{6}-\d{3}([0-9a-f]{4})\b/g, '$1'],
  [/: --input \S+=…/g, ' with Darn: Resume Run.'],
  [/(?<![\w."'`])(?:maxCostUsd|maxTokens|maxRequests|maxWaitMs|modelOptions)\b(?!["'`])/g, 'the setting darn.$&'],
  [/ \(--(?:allow|only|protect|test-edits review)\)/g, ''],
  [/Resume with --reload to take/g, 'Each resume offers'],
  [/, as in --base main or --base HEAD~1/g, ''],
  [/with --check, or as/g, 'as'],
  [/^the setting/, 'The setting'],
];
