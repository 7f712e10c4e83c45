import { readFileSync, writeFileSync } from 'node:fs';
import { FailureLessonStore } from '../../../src/core/lessons/store';

export const store = new FailureLessonStore();

export const record = (goal: string, more = {}) =>
  store.recordFailure({
    goal,
    agentResults: [{ agent: 'writer', success: false, summary: 'The tests failed' }],
    taskPlan: [],
    fileChanges: '',
    tasksCompleted: 0,
    tasksTotal: 1,
    ...more,
  });

export const storedRun = (id: string, more = {}) => ({
  id,
  goal: `Goal ${id}`,
  failedAgents: [{ agent: 'writer', summary: 'It printed "}" and stopped' }],
  taskPlan: [{ id: 'write', description: 'Write it', agentType: 'writer' }],
  fileChanges: [{ path: 'a.ts', status: 'created' }],
  tasksCompleted: 0,
  tasksTotal: 1,
  timestamp: 1,
  ...more,
});

export const storedLesson = (id: string, more = {}) => ({
  title: `Title ${id}`,
  applicableDomains: [] as string[],
  description: `Advice ${id}`,
  id,
  sourceCount: 1,
  createdAt: 1,
  lastUsedAt: 1,
  usageCount: 0,
  ...more,
});

export const fileOf = (fields = {}) =>
  JSON.stringify({ failedRuns: [], lessons: [], distilledCount: 0, version: 1, ...fields }, null, 2);

export const plant = (fields = {}) => writeFileSync(store.path, fileOf(fields));
export const onDisk = () => readFileSync(store.path, 'utf8');
export const ids = (entries: { id: string }[]) => entries.map(({ id }) => id);
export const times = <T>(count: number, make: (index: number) => T) => Array.from({ length: count }, (_, i) => make(i));

export const reply = (...titles: string[]) =>
  JSON.stringify(titles.map((title) => ({ title, description: `Mind ${title}.`, applicableDomains: ['node'] })));
