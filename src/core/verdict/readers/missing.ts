/** What sh and cmd.exe exit with when they cannot find a program. */
const NOT_FOUND_EXITS = [127, 9009];

/** Each names what is not there, in words that only the launcher itself uses. */
const SIGNS = [
  /^\S*(?:python[\d.]*|py)(?:\.exe)?: No module named ([\w.]+)/,
  /^\S*(?:python[\d.]*|py)(?:\.exe)?: can't open file '(.+)': \[Errno 2\]/,
  /^\S*sh: (?:(?:line )?\d+: )?(.+): (?:(?:command )?not found|No such file or directory)$/,
  /^\S*sh: \d+: (?:\.: )?(?:cannot|Can't) open ([^\s:]+)/,
  /^'(.+)' is not recognized as an internal/,
  /^(?:npm (?:error|ERR!)| ?\[?ERR_PNPM_NO_SCRIPT\]? ?) [Mm]issing script: "?([^"\n]+)/,
  /^npm (?:error|ERR!) enoent Could not read (package\.json)/,
  /^npm (?:error|ERR!) (?:npx canceled due to missing packages.*\["|404 +(?:The requested resource )?')(.+?)@[^@]*$/,
  /^npm (?:error|ERR!) could not determine (executable) to run/,
  /^(?:error| ?ERR_PNPM\w+ ?) Command "(.+)" not found/,
  /^make(?:\[\d+\])?: \*\*\* No rule to make target [`'](.+)'\. +Stop/,
  /^make(?:\[\d+\])?: (?:\*\*\* No targets specified and no (makefile)|(\S+): (?:No such file or directory|Command not found))/,
  /^error: (?:no such (?:sub)?command:|Failed to spawn:) `(.+)`/,
  /^(?:bundler: c|C)ommand not found: (\S+)/,
  /^Could not (?:open input file: (.+)|find '(.+)'$)/,
  /^ruby: No such file or directory -- (\S+)/,
  // With no stack of requirers, it is the script that Node was given.
  /^Error: Cannot find module '(.+)'\n(?:.*\n){1,20}? +requireStack: \[\]/,
];

/** The program, runner or script that a failed command lacks. */
export function missingIn(output: string, exitCode: number, command: string): string | undefined {
  const isNotFound = NOT_FOUND_EXITS.includes(exitCode);
  const end = output.slice(-4000);
  for (const sign of SIGNS) {
    const found = new RegExp(sign, 'm').exec(end);
    // A script may try a program, do without it, and fail for another reason.
    const isPassedOver =
      found?.[0].endsWith('not found') && /sh: /.test(found[0]) && !isNotFound && !/Error 127/.test(end);
    if (found && !isPassedOver) return found[1] ?? found[2];
  }
  return isNotFound ? command.trim().split(/\s/, 1)[0] : undefined;
}
