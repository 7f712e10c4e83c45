name: Darn publish
description: Pushes the merge action's branch and opens one pull request with a short description. It runs none of the work's code.
inputs:
  branch:
    description: The branch that the merge action was given.
    required: true
  title:
    description: The pull request's title.
    required: true
  token:
    description: Opens the pull request. With the default, GitHub starts no other workflow for it.
    default: ${{ github.token }}
runs:
  using: composite
  steps:
    - uses: actions/download-artifact@v4
      with:
        name: darn-merged
        path: ${{ runner.temp }}/darn-merged
    - shell: bash
      env:
        BRANCH: ${{ inputs.branch }}
        TITLE: ${{ inputs.title }}
        GH_TOKEN: ${{ inputs.token }}
      run: |
        merged="$RUNNER_TEMP/darn-merged"
        [ -f "$merged/work.bundle" ] || { echo 'No file changed, so there is no pull request.'; exit 0; }
        git fetch --quiet "$merged/work.bundle" "refs/heads/$BRANCH:refs/heads/$BRANCH"
        git -c credential.helper='!gh auth git-credential' push --quiet origin "refs/heads/$BRANCH"
        gh pr create --head="$BRANCH" --base="$GITHUB_REF_NAME" --title="$TITLE" --body-file="$merged/pull-request.md"
