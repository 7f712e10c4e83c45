import { stripVTControlCharacters } from 'node:util';

/** Text without colour codes, control characters or anything else that XML forbids. Tabs and line feeds stay. */
export function printable(text: string): string {
  return stripVTControlCharacters(text)
    .toWellFormed()
    .replace(/\r\n?/g, '\n')
    .replace(/(?![\t\n])[\p{Cc}\u202a-\u202e\u2066-\u2069\ufffe\uffff]/gu, '\ufffd');
}
