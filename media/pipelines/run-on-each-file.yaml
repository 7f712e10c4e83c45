name: Run on each file
description: Make one kind of change to many files, each by itself.
inputs:
  instruction:
    description: What to do to each file
  files:
    description: A glob
    default: src/**/*
steps:
  - id: each
    agent: writer
    forEach: '{{inputs.files}}'
    concurrency: 4
    prompt: |
      Change {{file.path}}, and no other file, as follows.

      {{inputs.instruction}}
    check: auto # several files share one run of it
    expect: no-worse
