name: Darn merge
description: Joins the work of the shard actions, checks the whole, and hands it to the publish action.
inputs:
  branch:
    description: The new branch.
    required: true
  arguments:
    description: More arguments of `darn merge`, one on each line, such as --check=npm test.
    default: ''
runs:
  using: composite
  steps:
    - uses: actions/download-artifact@v4
      with:
        pattern: darn-shard-*
        merge-multiple: true
        path: ${{ runner.temp }}/darn-shards
    # The check runs code that a model wrote, so give this job no right to write.
    - shell: bash
      env:
        BRANCH: ${{ inputs.branch }}
        ARGUMENTS: ${{ inputs.arguments }}
      run: |
        . "$GITHUB_ACTION_PATH/../set-up.sh"
        merged="$RUNNER_TEMP/darn-merged"
        mkdir -p "$merged"
        shopt -s nullglob
        for bundle in "$shards"/*.bundle; do git fetch --quiet "$bundle" 'refs/heads/*:refs/heads/*'; done
        darn merge --branch "$BRANCH" --report "$merged/report.md" "${arguments[@]}" "$shards"/*.json
        darn show --pull-request > "$merged/pull-request.md"
        cat "$merged/report.md" >> "$GITHUB_STEP_SUMMARY"
        if has_commits "$BRANCH"; then git bundle create --quiet "$merged/work.bundle" "HEAD..refs/heads/$BRANCH"; fi
    - uses: actions/upload-artifact@v4
      with:
        name: darn-merged
        path: ${{ runner.temp }}/darn-merged
