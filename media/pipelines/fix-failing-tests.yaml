name: Fix failing tests
description: Change the code until the project's tests pass, without touching the tests.
steps:
  - id: fix
    agent: writer
    prompt: The tests fail. Find the bug in the code and fix it. The tests are right.
    check: auto # the project's test command
    checkFirst: true
