// Edits to an agent's settings that leave all else as it is, comments included.
import { applyEdits, createScanner, findNodeAtLocation, modify, type Node } from 'jsonc-parser';
import { parseJsonc } from '../base/jsonc';
import { invalidFile, locate } from '../base/user-file';

const OURS = /darn-hook(?:\.cmd)?['"]? \w+ (?:begin|stop)$/;

/** Throws unless `text` is settings to which hooks for these events can be added. */
export function assertSettings(path: string, text: string, events: string[]): void {
  const { tree, errors } = parseJsonc(text);
  const shapes: [at: string[], type: Node['type']][] = [
    [[], 'object'],
    [['hooks'], 'object'],
    ...events.map((event): [string[], Node['type']] => [['hooks', event], 'array']),
  ];
  for (const [at, type] of errors.length === 0 && tree ? shapes : []) {
    const node = findNodeAtLocation(tree as Node, at);
    const message = `${at.join('.') || 'The whole'} must be ${type === 'array' ? 'a list' : 'an object'}.`;
    if (node && node.type !== type) errors.push({ start: node.offset, end: node.offset + node.length, message });
  }
  if (errors.length > 0) throw invalidFile(path, locate(text, errors));
}

export function withHook(text: string, event: string, entry: object): string {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const eol = text.includes('\r\n') ? '\r\n' : '\n';
  const formattingOptions = { insertSpaces: !indent.includes('\t'), tabSize: indent.length, eol };
  const whole = parseJsonc(text).tree ? text : `${text}${text.trim() && eol}{}${eol}`;
  return applyEdits(whole, modify(whole, ['hooks', event, -1], entry, { formattingOptions }));
}

/** The commands of Darn's hooks. */
export function hooksIn(text: string): string[] {
  return [...new Set(commandsIn(text).map(({ value }) => value as string))];
}

/** Each of Darn's hooks goes with the lists and objects that hold nothing else. */
export function withoutHooks(text: string): string {
  let node = commandsIn(text)[0]?.parent?.parent;
  if (!node) return text;
  while (node.parent?.parent && holdsOnly(text, node.parent, node)) node = node.parent;
  return withoutHooks(cut(text, node.parent?.type === 'property' ? node.parent : node));
}

function commandsIn(text: string): Node[] {
  const { tree } = parseJsonc(text);
  const nodes = [(tree && findNodeAtLocation(tree, ['hooks'])) ?? []].flat();
  for (const node of nodes) nodes.push(...(node.children ?? []));
  return nodes.filter(({ type, value }) => type === 'string' && OURS.test(value as string));
}

function holdsOnly(text: string, parent: Node, child: Node): boolean {
  const rest = text.slice(parent.offset, child.offset) + text.slice(endOf(child), endOf(parent));
  return (parent.type === 'property' || parent.children?.length === 1) && !/\/[/*]/.test(rest);
}

/** The library's own removal takes neighbouring comments with it. */
function cut(text: string, node: Node): string {
  const siblings = node.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(node) - 1];
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(previous ?? node));
  scanner.scan();
  const comma = scanner.getTokenOffset();
  const lead = text.slice(0, node.offset).trimEnd();
  const endsInComment =
    lead.slice(lead.lastIndexOf('\n') + 1).includes('//') && !/^\s*\n/.test(text.slice(endOf(node)));
  const start = endsInComment ? node.offset : lead.length;
  const edits = [{ offset: start, length: endOf(node) - start, content: '' }];
  return applyEdits(text, text[comma] === ',' ? [...edits, { offset: comma, length: 1, content: '' }] : edits);
}

function endOf({ offset, length }: Node): number {
  return offset + length;
}
