# What the actions share.

package="$GITHUB_ACTION_PATH/../../.."
# An action that GitHub fetched from Darn's repository has yet to be built.
[ -f "$package/dist/cli.js" ] || (cd "$package" && npm ci)
darn() { node "$package/dist/cli.js" "$@"; }

has_commits() { [ -n "$(git rev-list --max-count=1 "HEAD..refs/heads/$1" 2>/dev/null)" ]; }

shards="$RUNNER_TEMP/darn-shards"
mkdir -p "$shards"

arguments=()
while IFS= read -r line; do
  line="${line%$'\r'}"
  [ -z "$line" ] || arguments+=("$line")
done <<< "${ARGUMENTS-}"

if ! git config user.email > /dev/null; then
  git config user.name 'github-actions[bot]'
  git config user.email '41898282+github-actions[bot]@users.noreply.github.com'
fi
