// Where a store keeps its memory: in the shared file, or for the length of a run in this process.
import { messageOf } from '../base/text';
import { changeMemory, readMemory } from './file';
import type { Memory } from './lesson';
import { orNotice, tell } from './notices';
import { followProject, markProject } from './project';
import { followTeamFile } from './team/follow';

/** With a workspace's `folder`, the memory is as that folder sees it, with its `.darn/lessons.yaml`. */
export interface MemorySource {
  read(folder?: string): Memory;
  /** `edit` may be called more than once, each time on another copy. */
  change<T>(edit: (memory: Memory) => T, folder?: string): T;
}

export const sharedFile: MemorySource = {
  read: (folder) => seenFrom(readMemory(), folder),
  change: (edit, folder) =>
    changeMemory((memory) => {
      const result = edit(seenFrom(memory, folder));
      if (folder !== undefined) markProject(memory, folder);
      return result;
    }),
};

/** Reads the file once. Its changes take effect here at once, and reach the file together when they are saved. */
export class HeldMemory implements MemorySource {
  private readonly memory: Memory;
  private readonly unsaved: ((memory: Memory) => unknown)[] = [];

  constructor(private readonly folder: string) {
    this.memory = sharedFile.read(folder);
  }

  read(): Memory {
    return this.memory;
  }

  change<T>(edit: (memory: Memory) => T): T {
    this.unsaved.push(edit);
    return edit(this.memory);
  }

  /** Makes the same changes to what the file holds by now. Never throws. */
  save(): void {
    const edits = this.unsaved.splice(0);
    if (edits.length > 0)
      orNotice(() => sharedFile.change((memory) => edits.forEach((edit) => edit(memory)), this.folder));
  }
}

function seenFrom(memory: Memory, folder: string | undefined): Memory {
  if (folder === undefined) return memory;
  try {
    followProject(memory, folder);
    for (const warning of followTeamFile(memory, folder)) tell(warning);
  } catch (error) {
    tell(`${messageOf(error)}\nDarn does not follow the file until that is put right.`);
  }
  return memory;
}
