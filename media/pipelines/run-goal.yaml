name: Run goal
description: Plan a change, make it, check it and review it.
inputs:
  goal:
    description: What should be true when the work is done
steps:
  - id: plan
    agent: planner
    prompt: '{{inputs.goal}}'
    check: auto # judges the last of the planned steps
    expect: no-worse # a test that fails already may go on failing
    testEdits: review # a goal may need tests changed; the reviewer is shown which
  - id: review
    needs: [plan]
    agent: reviewer
    prompt: |
      Does the change reach this goal?

      {{inputs.goal}}
    check: auto
    expect: no-worse
