name: Darn verify
description: Judges a pull request against its base, and writes the verdict as the job's summary. It needs no token.
inputs:
  base:
    description: The branch or commit that the work started from. The default is the pull request's base.
    default: ''
  arguments:
    description: More arguments of `darn verify`, one on each line, such as --accept=test/old.test.js.
    default: ''
runs:
  using: composite
  steps:
    - shell: bash
      env:
        BASE: ${{ inputs.base }}
        ARGUMENTS: ${{ inputs.arguments }}
      run: |
        . "$GITHUB_ACTION_PATH/../set-up.sh"
        if [ -z "$BASE" ] && [ -z "${GITHUB_BASE_REF-}" ]; then
          echo 'This is no pull request, so give the action a base.' | tee -a "$GITHUB_STEP_SUMMARY"
          exit 2
        fi
        # A pull request is checked out as a merge, whose first parent is the base.
        if [ -z "$BASE" ] && [ "$(git rev-parse HEAD)" = "$GITHUB_SHA" ] && [[ "$GITHUB_REF" = refs/pull/*/merge ]]; then
          BASE='HEAD^1'
          git rev-parse --quiet --verify "$BASE" > /dev/null || git fetch --quiet --deepen=1 origin "$GITHUB_SHA" || true
        fi
        report="$RUNNER_TEMP/darn-verdict.md"
        echo 'Darn gave no verdict. The log says why. If the base is missing, check out with `fetch-depth: 2`.' > "$report"
        status=0
        darn verify --base="${BASE:-$GITHUB_BASE_REF}" --report="$report" "${arguments[@]}" || status=$?
        cat "$report" >> "$GITHUB_STEP_SUMMARY"
        exit "$status"
