name: Backlog
description: Do each ticket of a list on a branch of its own.
inputs:
  list:
    description: A Markdown list, a folder of task files, or JSON with a title for each
steps:
  - id: tickets
    agent: writer
    forEach:
      tickets: '{{inputs.list}}'
    prompt: |
      Do this ticket, and nothing else.

      {{item.title}}

      {{item.body}}
    check: auto
    expect: no-worse
    testEdits: review
