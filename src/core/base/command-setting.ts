/** How a program is to be started so that it works on a checkout. */
export interface CommandSetting {
  cwd: string;
  /** Variables to add or replace. */
  env?: Record<string, string>;
  /** A file to which a line is added if Darn dies while the command runs. */
  deathNote?: string;
}
