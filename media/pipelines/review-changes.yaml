name: Review changes
description: Review the changed and the new files in a git checkout. The run fails if they need more work.
inputs:
  base:
    description: The commit to compare with
    default: HEAD
steps:
  - id: diff
    run: git --no-pager diff --no-ext-diff --no-color --end-of-options {{inputs.base}}
    maxRepairs: 0
  - id: untracked
    # An alias runs in git's own shell, on Windows too.
    run: >-
      git -c "alias.untracked=!git ls-files -z --others --exclude-standard
      | xargs -0 -n 1 git --no-pager diff --no-ext-diff --no-color --no-index -- /dev/null 2>/dev/null; true" untracked
    maxRepairs: 0
  - id: review
    needs: [diff, untracked]
    agent: reviewer
    prompt: |
      Review this diff for bugs.

      {{steps.diff.output}}
      {{steps.untracked.output}}
