import { errnoOf } from '../../base/text';

/**
 * Something asked of the workspace that was not done. The message is for the model, and says what to do instead.
 * `outside` and `secret` count towards `injection-blocked`; `denied` is a rule or the user; `invalid` is a mistake;
 * `stale` is a file that someone else has changed; `disk` is a write that the system would not allow, which fails the unit.
 */
export class Refusal extends Error {
  override readonly name: string = 'Refusal';

  constructor(
    readonly kind: 'outside' | 'secret' | 'denied' | 'invalid' | 'stale' | 'disk',
    message: string,
  ) {
    super(message);
  }
}

const NO_PERMISSION = 'the system denies access to it. Leave it, and say so in your answer';
const FILE_IN_THE_WAY = 'a part of that path is a file, not a folder. Choose another path';
const BAD_NAME = 'that is not a name that a file can have. Choose a short, plain one';

const CAUSES: Record<string, string> = {
  EACCES: NO_PERMISSION,
  EPERM: NO_PERMISSION,
  EROFS: NO_PERMISSION,
  ENOTDIR: FILE_IN_THE_WAY,
  EEXIST: FILE_IN_THE_WAY,
  ENAMETOOLONG: BAD_NAME,
  EINVAL: BAD_NAME,
  EILSEQ: BAD_NAME,
  ENOENT: 'it does not exist. Use list_files to see what does',
  EISDIR: 'it is a folder. Name a file',
  ELOOP: 'its links go round in a circle. Choose another path',
  EBUSY: 'another program holds it. Try again later',
};

/** Runs `work`, turning the system errors that a choice of `path` can cause into refusals. A full disk is not one. */
export function refusingBadPath<T>(path: string, work: () => T, isWrite = false): T {
  try {
    return work();
  } catch (error) {
    const cause = CAUSES[errnoOf(error) ?? ''];
    const kind = isWrite && (cause === NO_PERMISSION || cause === CAUSES.EBUSY) ? 'disk' : 'invalid';
    throw cause ? new Refusal(kind, `Cannot use ${path}: ${cause}.`) : error;
  }
}
