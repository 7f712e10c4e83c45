name: Starter
description: Make a change that the project's tests accept, then draft its commit message.
inputs:
  task:
    description: What to change
    default: Add a test for one function that has none.
steps:
  - id: edit
    agent: writer # or ask (no tools), reviewer, planner
    prompt: '{{inputs.task}}'
    check: auto # the project's tests, or a command of your own; a failure goes back to the agent
    # forEach: src/**/*.ts # once for each file, which the prompt names as {{file.path}}
    # allow: [npx eslint] # commands that the agent may run
  - id: message
    needs: [edit]
    agent: ask
    prompt: |
      Write a short commit message for this change, and nothing else.
      The task: {{inputs.task}}
      What was done: {{steps.edit.output}}
    # saveAs: notes/commit.txt
