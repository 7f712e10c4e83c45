/**
 * Text for a notification, a quick pick, an input box or the status bar. These turn `[x](command:…)` into a link and
 * `$(x)` into an icon, and share no escape, so an invisible character breaks both patterns.
 */
export function asPlainText(text: string): string {
  return text.replace(/([\]$])\(/g, '$1\u2060(');
}

/** Text for Markdown, in lines that wrap. A code block's do not, and nor do those of the editor's `appendText`. */
export function asMarkdown(text: string): string {
  return text
    .replace(/[!-/:-@[-`{-~]/g, '\\$&')
    .replace(/^[ \t]+/gm, (indent) => '&nbsp;'.repeat(indent.length))
    .replace(/\r\n?|\n/g, '  \n');
}

/** The parts that are there, on one line. */
export function dotted(...parts: (string | false | 0 | undefined)[]): string {
  return parts.filter(Boolean).join(' · ');
}

/** The parts that are there, each a paragraph. */
export function paragraphs(...parts: (string | false | 0 | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}

/** A time of day, with its date unless that is today. */
export function clockTime(at: number): string {
  const isToday = new Date(at).toDateString() === new Date().toDateString();
  return new Date(at).toLocaleString(undefined, { timeStyle: 'short', dateStyle: isToday ? undefined : 'medium' });
}
