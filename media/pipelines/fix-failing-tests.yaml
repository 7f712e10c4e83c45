name: Fix failing tests
description: Change the code until the project's tests pass, without touching the tests.
steps:
  - id: fix
    agent: writer
    prompt: The tests fail. Find the bug in the code and fix it. The tests are right.
    check: auto # the project's test command
    checkFirst: true
    # If that fails, and the failures lie in several files:
    byFile: |
      The check reports these failures in {{file.path}}. Fix the cause of each, and no other failure.
      Do not silence them or delete the code. A test that fails is right: change the code that it tests.

      {{findings}}
