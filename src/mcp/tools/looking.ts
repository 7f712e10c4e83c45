import * as z from 'zod';
import { getFailureLessonStore, isActive, loadSettings, marksOf, readGates, splitModel } from '../../core';
import { type Connection, READS, register } from '../tool';

const MOST_LESSONS = 20;

/** The tools that tell what Darn knows: its lessons, and the state of each provider. */
export function lookingTools(connection: Connection): void {
  const { workspace } = connection.runs;
  register(connection, {
    name: 'search_lessons',
    title: 'Search lessons',
    description: `Finds up to ${MOST_LESSONS} lessons that Darn has learnt from failures in this workspace.`,
    annotations: READS,
    input: {
      query: z.string().max(2000).optional().describe('Words, or an error message. The default is the newest.'),
    },
    output: {
      lessons: z.array(
        z.object({
          id: z.string(),
          title: z.string(),
          description: z.string(),
          domains: z.array(z.string()),
          record: z.string().describe('Whether it has been seen to help.'),
          marks: z.array(z.string()).describe('Such as "pinned" or "team".'),
        }),
      ),
    },
    answer({ query }) {
      const store = getFailureLessonStore();
      const found = query?.trim() ? store.searchLessons(query, workspace) : store.getLessons(workspace).toReversed();
      const lessons = found
        .filter(isActive)
        .slice(0, MOST_LESSONS)
        .map((lesson) => {
          const { id, title, description, applicableDomains: domains } = lesson;
          return {
            id,
            title,
            description,
            domains,
            record: store.describeRecord(lesson).label,
            marks: marksOf(lesson),
          };
        });
      return { lessons };
    },
  });
  register(connection, {
    name: 'gate_status',
    title: 'Gate status',
    description: 'Tells for each model provider whether it may be called, and if not, why and until when.',
    annotations: READS,
    input: {},
    output: {
      gates: z.array(
        z.object({
          provider: z.string(),
          state: z.enum(['healthy', 'waiting', 'stopped']),
          reason: z.string().optional(),
          until: z.number().optional().describe('Milliseconds since 1970.'),
          failed: z.number(),
          skipped: z.number(),
          stoppedModels: z.array(
            z.object({ model: z.string(), reason: z.string().optional(), until: z.number().optional() }),
          ),
        }),
      ),
    },
    answer() {
      const gates = readGates(loadSettings().models.map((model) => splitModel(model).provider));
      return {
        gates: gates.map(({ provider, state, reason, until, failed, skipped, stoppedModels = {} }) => ({
          provider,
          state,
          reason,
          until,
          failed,
          skipped,
          stoppedModels: Object.entries(stoppedModels).map(([model, { reason, until }]) => ({ model, reason, until })),
        })),
      };
    },
  });
}
