// `npm run eval` measures repair. `doubts`, `lessons` and `quixbugs` name the other evaluations. See docs/evaluation.md.
const evaluations = {
  doubts: () => import('./doubts'),
  lessons: () => import('./lessons/main'),
  quixbugs: () => import('./quixbugs/main'),
};
void (evaluations[process.argv[2]]?.() ?? import('./repair'));
