name: Explain the code
description: Writes a short note on each source file into notes/.
inputs:
  reader: { description: Who the notes are for, default: a new colleague }
steps:
  - id: explain
    agent: ask
    forEach: src/**/*.js
    prompt: |
      Explain this file to {{inputs.reader}} in three sentences.

      {{file.text}}
    saveAs: notes/{{file.path}}.md
