name: Fix problems
description: Fix errors and warnings from a compiler or a linter.
inputs:
  problems:
    description: One problem a line, as path:line and the message
steps:
  - id: fix
    agent: writer
    prompt: |
      Fix the cause of each of these problems. Do not silence them or delete the code.

      {{inputs.problems}}
    check: auto # the editor gives the project's compiler or linter, which also sees closed files
    expect: no-worse
