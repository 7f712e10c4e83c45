name: Fix and describe
description: Makes the tests pass, then drafts a commit message.
steps:
  - id: fix
    agent: writer
    prompt: A test fails. Fix the bug in src/cart.js.
    check: npm test
    checkFirst: true
  - id: describe
    needs: [fix]
    agent: ask
    prompt: 'Write a one-line commit message for this change: {{steps.fix.output}}'
    saveAs: notes/commit-message.txt
