import { join } from 'node:path';
import { isSurfaceError } from '../../base/errors';
import { listed } from '../../base/text';
import { changedPaths } from '../../workspace/checkout/changes';
import { turnsFor } from '../../workspace/checkout/checkouts';
import { uncommittedIn } from '../../workspace/checkout/git';
import { wasCutShort } from '../../workspace/checkout/watch-record';
import { listRunIds, runsFolder, unfinishedIn } from '../record/history';
import { RunLog } from '../record/log';
import { withRun } from '../record/take-over';
import type { Run } from '../run';
import { clearUnfinished } from '../unit/landing/put-back';

/** Puts back the unchecked work that killed runs left in the workspace, so that a new run does not build on it. */
export async function clearKilledRuns({
  host,
  checker,
  log: own,
}: Pick<Run, 'host' | 'checker' | 'log'>): Promise<void> {
  const { workspace } = host;
  for (const runId of listRunIds(workspace).filter((id) => wasCutShort(join(runsFolder(workspace), id)))) {
    await withRun(workspace, runId, async (journal, state) => {
      if (state.job.verifies) return;
      const paths = changedPaths(unfinishedIn(journal.folder).changes);
      const uncommitted = paths.length > 0 ? await uncommittedIn(workspace) : undefined;
      // What the user has committed since is theirs.
      if (!paths.some((path) => uncommitted?.has(path) ?? true)) return;
      const turns = turnsFor(journal.folder);
      const log = new RunLog(journal, state, (event) => event.type === 'notice' && own.notice(event.text));
      await clearUnfinished({ log, host, checker, root: workspace, checkouts: { turns } }).finally(() => turns.close());
      own.notice(
        `Run ${runId} was killed and left unchecked changes to ${listed(paths)}. They were put back; \`darn reapply ${runId}\` brings them back.`,
      );
    }).catch((error: unknown) => {
      // Another process has taken it over, or its journal cannot be read.
      if (!isSurfaceError(error)) throw error;
    });
  }
}
