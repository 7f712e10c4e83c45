import { jsonIn } from '../base/json-answer';
import { badAnswer } from './assignment';

export interface Review {
  approved: boolean;
  comments: string;
}

export function readReview(answer: string): Review {
  const { verdict, comments } = (jsonIn(answer) ?? {}) as Record<string, unknown>;
  const word = typeof verdict === 'string' ? verdict.trim().toLowerCase() : '';
  if (word !== 'approve' && word !== 'revise') {
    throw badAnswer('The review gave no verdict.', 'Answer with JSON whose "verdict" is "approve" or "revise".');
  }
  const remarks = [comments ?? []].flat().map((item) => (typeof item === 'string' ? item : JSON.stringify(item)));
  return { approved: word === 'approve', comments: remarks.join('\n') };
}

/** For a model that manages a yes or a no better than JSON. */
export function readPlainReview(answer: string): Review {
  const [start, word] = /^\W*(yes|no)\b[\s.,:*"-]*/i.exec(answer) ?? [];
  if (!start) throw badAnswer('The review gave no verdict.', 'Begin the answer with "Yes" or "No".');
  return { approved: word?.toLowerCase() === 'yes', comments: answer.slice(start.length).trim() };
}
