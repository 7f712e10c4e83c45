/** A program and plain words, which cmd.exe and PowerShell read alike. A cmdlet has a hyphen, and a script a dot. */
const SAME_IN_BOTH = /^\w+(?: [\w./\\:=+-]+)*$/;
/** Names that PowerShell has for cmdlets of its own. */
const ALIAS = /^(?:cat|cd|cp|curl|del|dir|echo|gci|iex|ls|mv|rm|sleep|where)\b/i;

export const isPowerShell = (shell: string): boolean => /(?:^|[\\/])(?:pwsh|powershell)(?:\.exe)?$/i.test(shell);

/** A line written for PowerShell, as cmd.exe must be given it. Nothing if cmd.exe would change it on the way. */
export function throughPowerShell(line: string, shell: string): string | undefined {
  if (SAME_IN_BOTH.test(line) && !ALIAS.test(line)) return line;
  return /["%\r\n]|\\$/.test(line) ? undefined : `"${shell}" -NoProfile -Command "${line}"`;
}
