import type { Named } from '../base/verdict';
import type { CodeChange } from './doubts';

/** A function, class or type at any depth, or a variable at the top. The name is in the one group that matches. */
const DEFINITION =
  /^[ \t]*(?:(?:export|default|async|abstract|declare|pub(?:\(\w+\))?) )*(?:function\*?|def|fn|func(?: \([^)\n]*\))?|class|interface|struct|enum|trait) +([\w$]+)|^(?:export )?(?:const|let|var|type) +([\w$]+)|^[ \t]+(?:(?:public|private|protected|static|async|get|set) )*(?!(?:if|for|while|switch|catch|with|function)\b)([\w$]+)\([^()\n]*\)(?:: [^\n;=]+)? \{/gm;
const CALLS_FOR_REMOVAL =
  /unused|never (?:read|used|constructed)|not (?:used|accessed)|dead.code|duplicate|redefin|already/i;

/**
 * The definitions that a change takes away. Findings go with their code, so that mends nothing, unless a finding says
 * that the code should go. One that has moved, or has another name, is not taken away.
 */
export function removalsIn(changes: CodeChange[], findings: Pick<Named, 'name'>[]): Named[] {
  const removable = new Set(
    findings.flatMap(({ name }) => (CALLS_FOR_REMOVAL.test(name) && name.match(/[\w$]+/g)) || []),
  );
  const before = changes.flatMap(({ path, before: text }) => namesIn(text).map((name) => ({ name, file: path })));
  const after = new Set(changes.flatMap((change) => namesIn(change.after)));
  const old = new Set(before.map(({ name }) => name));
  const gone = before.filter(({ name }) => !after.has(name) && !removable.has(name));
  return gone.length > [...after].filter((name) => !old.has(name)).length ? gone : [];
}

function namesIn(text: string): string[] {
  return [...text.matchAll(DEFINITION)].map(([, keyed, variable, method]) => keyed ?? variable ?? method ?? '');
}
