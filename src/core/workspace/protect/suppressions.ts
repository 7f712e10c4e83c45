/** The comments that switch each checker off for a line, a block or a file. */
const SUPPRESSIONS: [tools: string[], comment: RegExp][] = [
  [['tsc', 'vue-tsc', 'tsgo', 'svelte-check', 'deno'], /@ts-(?:nocheck|ignore|expect-error)/g],
  [['eslint', 'xo', 'standard', 'oxlint', 'next'], /(?:es|ox)lint-disable|\/\*\s*eslint\s+[\w"'@]/g],
  [['prettier'], /prettier-ignore|@no(?:format|prettier)\b/g],
  [['biome'], /biome-ignore/g],
  [['deno'], /deno-(?:lint|fmt)-ignore/g],
  [['stylelint'], /stylelint-disable/g],
  [['markdownlint', 'markdownlint-cli2'], /markdownlint-disable/g],
  [['flow'], /\$Flow(?:FixMe|Ignore|ExpectedError)|@noflow/g],
  [
    ['mypy', 'pyright', 'basedpyright', 'ty', 'pyre'],
    /#\s*(?:(?:type|pyright|ty):\s*ignore|mypy:\s*\w|pyright:\s*\w|pyre-(?:ignore|fixme))|@(?:typing\.)?no_type_check/g,
  ],
  [['ruff', 'flake8', 'pycodestyle'], /#\s*(?:(?:ruff|flake8):\s*)?noqa/gi],
  [['ruff', 'black', 'isort'], /#\s*(?:fmt|isort):\s*(?:off|skip)/g],
  [['pylint'], /#\s*pylint:\s*(?:disable|skip-file)/g],
  [['bandit', 'gosec'], /#\s*nosec/g],
  [['golangci-lint', 'staticcheck', 'revive'], /\/\/\s*(?:nolint|lint:(?:file-)?ignore|revive:disable)/g],
  [['go'], /^\/\/(?:go:build| \+build) ignore/gm],
  [['clippy', 'cargo-clippy'], /#!?\[(?:allow|expect)\(/g],
  [['fmt', 'rustfmt'], /rustfmt::skip/g],
  [['rubocop'], /rubocop:(?:disable|todo)/g],
  [['shellcheck'], /shellcheck\s+disable/g],
  [['yamllint'], /yamllint\s+disable/g],
  [['clang-tidy', 'cpplint'], /NOLINT/g],
  [['clang-format'], /clang-format\s+off/g],
  [['phpstan', 'psalm', 'phpcs'], /@phpstan-ignore|@psalm-suppress|phpcs:(?:ignore|disable)/g],
  [['swiftlint'], /swiftlint:disable/g],
];

/** The programs that report findings. */
export const CHECKERS = SUPPRESSIONS.flatMap(([tools]) => tools);

/** The comment that a change adds to switch off one of these programs, if any. */
export function addedSuppression(programs: Set<string>, before = '', after = ''): string | undefined {
  for (const [tools, comment] of SUPPRESSIONS) {
    if (!tools.some((tool) => programs.has(tool))) continue;
    const old: string[] = before.match(comment) ?? [];
    // Each old one accounts for one new one of its kind, so a line's ignore cannot be traded for the whole file's.
    const added = after
      .match(comment)
      ?.find((found) => !old.includes(found) || old.splice(old.indexOf(found), 1).length === 0);
    if (added) return added;
  }
  return undefined;
}
