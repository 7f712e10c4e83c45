name: Review changes
description: Review the changes to tracked files in a git checkout. The run fails if they need more work.
inputs:
  base:
    description: The commit to compare with
    default: HEAD
steps:
  - id: diff
    run: git --no-pager diff --no-ext-diff --end-of-options {{inputs.base}}
    maxRepairs: 0
  - id: review
    needs: [diff]
    agent: reviewer
    prompt: |
      Review this diff for bugs.

      {{steps.diff.output}}
