name: Run on each file
description: Make one kind of change to many files, one file at a time.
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
    prompt: |
      Change {{file.path}}, and no other file, as follows.

      {{inputs.instruction}}
