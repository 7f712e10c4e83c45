/** The line of `after` that stands in for code which `before` had, such as `// ... rest unchanged`. */
export function findPlaceholder(before: string, after: string): string | undefined {
  const linesOf = (text: string): Set<string> => new Set(text.split('\n').map((line) => line.trim()));
  const old = linesOf(before);
  const now = linesOf(after);
  const lost = [...old].filter((line) => line && !now.has(line)).length;
  if (lost === 0) return undefined;
  const added = [...now].filter((line) => line && !old.has(line));
  const hasShrunk = lost >= 3 && lost >= 2 * added.length;
  return added.find((line) => {
    const note = line.length <= 200 ? NOTE.exec(line)?.[1] : undefined;
    if (note === undefined) return false;
    return CERTAIN.some((pattern) => pattern.test(note)) || (hasShrunk && LIKELY.test(note));
  });
}

/** The words of a comment, or of a line that is only a remark in brackets or after an ellipsis. */
const NOTE = /(?:(?:^|[\s{])(?:\/\/+|\/\*+|#+|<!--|--)|^(?:[*;%[(<]|(?=(?:\.\.\.|…)(?![\w$[({]))))\s*(.*)$/;

const CODE =
  '(?:file|code|content|function|method|class|implementation|import|export|test|line|logic|document)(?:e?s)?';
const AS_IT_WAS = '(?:unchanged|the same|as before|as is|omitted|goes here|here)';

/** Placeholders wherever a line was lost. */
const CERTAIN = [
  new RegExp(
    `^(?:\\.\\.\\.|…).*\\b(?:rest|existing|remaining|unchanged|omitted|previous|left out|more ${CODE})\\b`,
    'i',
  ),
  new RegExp(
    `^\\W*(?:the |keep |your )?(?:rest of|existing|remaining|previous|original|other)\\b(?: \\w+){0,2} ${CODE}(?: \\w+)?\\W*(?:${AS_IT_WAS}|\\.\\.\\.|…)\\W*$`,
    'i',
  ),
  new RegExp(
    `^\\W*(?:(?:the )?rest of (?:the |your )?${CODE}|(?:${CODE} |rest )?(?:unchanged|same as before))\\W*$`,
    'i',
  ),
  /\b(?:omitted|truncated|removed) for brevity\b/i,
];

/** Placeholders only where the text also shrank, since an honest comment may use these words. */
const LIKELY =
  /^(?:\.\.\.|…)|(?:\.\.\.|…)\W*$|\b(?:rest of|remaining|unchanged|omitted|truncated|snip|etc|and so on|as before|the same|same as|no changes|existing (?:code|\w+s)|(?:other|previous|original) (?:code|\w+s)|goes here)\b/i;
