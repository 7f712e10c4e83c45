import { ProviderFault, type Reply } from '../provider';
import { faultInReply } from './http';

const FILTERED = /sensitive|filter|guardrail/i;
const BAD_CALL = /\b(MALFORMED_FUNCTION_CALL|UNEXPECTED_TOOL_CALL)\b/;
const BROKE_OFF = /error|abort|insufficient|\bother\b|unspecified/i;
const CUT_OFF = /length|max_tokens/i;

/** What a stream amounts to, given the reason that it ended with, in any vendor's words. */
export function replyFor(reason: string, gathered: Omit<Reply, 'cutOff'>): Reply {
  if (FILTERED.test(reason)) {
    throw new ProviderFault({ kind: 'content-blocked' }, `The provider filtered the reply (${reason}).`);
  }
  // The model's mistake rather than the provider's, so it counts as an empty answer.
  if (BAD_CALL.test(reason)) return { text: '', calls: [], cutOff: false, usage: gathered.usage };
  if (BROKE_OFF.test(reason)) throw faultInReply(`The reply broke off (${reason}).`);
  return { ...gathered, cutOff: CUT_OFF.test(reason) };
}
