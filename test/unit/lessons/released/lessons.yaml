lessons:
  - id: 869b8340
    title: Shared
    description: Shared as they put it.
  - id: 71d46963
    title: Disputed
    description: Disputed as they put it.
  - id: 0e3fe6d4
    title: Plain
    description: Plain as first written.
  - id: ee97459e
    title: Deleted
    description: Deleted as first written.
  - id: 713db509
    title: Reworded
    description: Reworded as first written.
