import { invalid } from '../../../base/invalid';
import { valuesUsed } from '../../../pipeline/template';
import { labelOf, type UnitId } from '../../record/events';
import { fieldOf, itemOf } from '../../record/items';
import type { StepState } from '../../record/state';
import { unitsWithBranches } from '../../record/unit-branches';
import { branchName, distinctNames } from './branch-names';
import { Commits, type Committed } from './commits';
import { valuesOf } from '../../schedule/values';

/** The commits of a run in which each unit gets a branch of its own. Its tree stays at the base, and nothing lands. */
export class UnitCommits extends Commits {
  private readonly names = new Map<string, string>();

  /** A branch that is missing from before the run last ended was deleted by the user. A later one was cut off by a kill. */
  override async start(): Promise<void> {
    const { state } = this.log;
    for (const notice of this.branch.notices) this.log.notice(notice);
    for (const { unit } of unitsWithBranches(state)) {
      const isRecent = (unit.endedAt ?? 0) > (state.sweeps.at(-1)?.endedAt ?? 0);
      if (unit.branch && isRecent && !(await this.branch.tree.repository.tipOf(unit.branch))) this.publish(unit);
    }
    await this.moving;
  }

  /** Names each unit's branch. Throws, before anything is spent, if one that is still to be made exists. */
  override async prepare({ step, units }: StepState): Promise<void> {
    const { state, blobs } = this.log;
    const { name: template, tree } = this.branch;
    const ids = step.forEach ? [...units.keys()].map((unit) => ({ step: step.id, unit })) : [];
    const names = ids.map((id) => {
      const item = itemOf(state, blobs, id);
      const missing = valuesUsed(template).find(
        (name) => name.startsWith('item.') && fieldOf(item?.line ?? '', name) === undefined,
      );
      if (!missing) return branchName(template, valuesOf({ state, item }));
      throw invalid(
        `"${labelOf(id)}" has no field for {{${missing}}}, which names its branch.`,
        'Use a field that every item has, {{item}} or {{file.path}}.',
      );
    });
    for (const [index, name] of distinctNames(names).entries()) {
      const id = ids[index] as UnitId;
      if (units.get(id.unit)?.status !== 'done') this.names.set(labelOf(id), name);
    }
    await tree.repository.assertFree(
      [...this.names.values()],
      'Rename or delete what is in the way, or take its item off the list.',
    );
  }

  override publish({ commit, branch }: Committed): void {
    if (branch) this.moving = this.moving.then(() => this.moveRef(branch, undefined, commit)).then(() => {});
  }

  override refusalOf(id: UnitId, paths: string[]): string | undefined {
    const isStray = paths.length > 0 && !this.names.has(labelOf(id));
    return isStray ? `It changed ${paths[0]}, which no unit's branch would hold.` : super.refusalOf(id, paths);
  }

  protected override async commit(id: UnitId, root: string, paths: string[], message: string): Promise<Committed> {
    const { tree, tip } = this.branch;
    const commit = await tree.commitBeside(root, paths, message);
    if (!commit) return {};
    const rows = (await tree.repository.run(['diff-tree', '-r', '-M', '--numstat', tip, commit])).split('\n');
    const sum = (column: number): number => rows.reduce((all, row) => all + (Number(row.split('\t')[column]) || 0), 0);
    return {
      commit,
      branch: this.names.get(labelOf(id)),
      size: { files: rows.length, added: sum(0), removed: sum(1) },
    };
  }
}
