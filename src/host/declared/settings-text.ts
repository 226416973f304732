// Adds to `operatorTerminal.sessions` in the text of a settings file. Text is only ever inserted, so every comment
// stays beside what it describes, which jsonc-parser's own `modify` does not promise. This needs no editor.

import { createScanner, type Edit, getNodeValue, type Node, type ParseError, parseTree } from 'jsonc-parser';
import { TerminalError } from '../../core/base/errors';
import { DECLARED_SETTING, ENV_FILE_SETTING, SECTION } from '../ids';
import { notAList } from '../../core/project/entries';

export const SETTING_KEY = `${SECTION}.${DECLARED_SETTING}`;
export const ENV_FILE_KEY = `${SECTION}.${ENV_FILE_SETTING}`;

/** The list as the text has it, or nothing if the text lacks the setting. Throws if nothing could be added to it. */
export function entriesIn(text: string, path: string): unknown[] | undefined {
  const list = listIn(parseSettings(text, path));
  return list && (getNodeValue(list) as unknown[]);
}

/** Where the setting's value begins, also in a file that is malformed. */
export function offsetOfSetting(text: string): number {
  return settingIn(parseTree(text))?.offset ?? 0;
}

/** Where the name of an entry is, in a settings file or a workspace's. Nothing if the text has no such entry. */
export function offsetOfEntry(text: string, name: string): number | undefined {
  const root = parseTree(text);
  const names = (settingIn(root) ?? settingIn(valueOf(root, 'settings')))?.children?.map((entry) =>
    valueOf(entry, 'name'),
  );
  return names?.find((node) => typeof node?.value === 'string' && node.value.trim() === name)?.offset;
}

/** An entry on one line, as the documentation writes them. */
export function lineOf(entry: unknown): string {
  return JSON.stringify(entry, null, 1).replace(/(?<=\[)\n *|\n *(?=\])|(\n *)/g, (_, gap?: string) =>
    gap ? ' ' : '',
  );
}

/**
 * The insertions, in the order of their offsets, that put `lines` at the end of the list. They add what else is missing.
 * `envFile` becomes the value of the folder's `envFile` setting, unless the text has one.
 */
export function insertionsFor(text: string, path: string, lines: string[], envFile?: unknown): Edit[] {
  const root = parseSettings(text, path);
  const list = listIn(root);
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const indented = (inner: string[]): string[] => inner.map((line) => unit + line);
  const others = envFile && !valueOf(root, ENV_FILE_KEY) ? [`"${ENV_FILE_KEY}": ${lineOf(envFile)}`] : [];
  if (root && list) return [...append(text, list, lines, unit), ...append(text, root, others, unit)];
  const property = [...others.map((line) => `${line},`), `"${SETTING_KEY}": [`, ...indented(lines), ']'];
  if (root) return append(text, root, property, unit);
  const start = /[^\n]$/.test(text) ? [''] : [];
  return [insertion(text.length, [...start, '{', ...indented(property), '}', ''].join(lineEndOf(text)))];
}

/** Nothing for a file that is empty or has only comments. */
function parseSettings(text: string, path: string): Node | undefined {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const wrongAt = errors[0]?.offset ?? (root?.type === 'object' ? undefined : root?.offset);
  if (wrongAt === undefined) return root;
  throw new TerminalError(
    'BAD_ARGUMENT',
    'The settings file has a syntax error in line {0}, so nothing was added. Correct {1}, and try again.',
    text.slice(0, wrongAt).split(/\r\n?|\n/).length,
    path,
  );
}

function listIn(root: Node | undefined): Node | undefined {
  const list = settingIn(root);
  if (list && list.type !== 'array') throw notAList();
  return list;
}

function settingIn(settings: Node | undefined): Node | undefined {
  return valueOf(settings, SETTING_KEY) ?? valueOf(valueOf(settings, SECTION), DECLARED_SETTING);
}

/** Of a key that is there twice, the editor takes the last. */
function valueOf(object: Node | undefined, key: string): Node | undefined {
  const properties = object?.type === 'object' ? object.children : undefined;
  return properties?.filter(({ children }) => children?.[0].value === key).at(-1)?.children?.[1];
}

/** Adds lines to an object or a list, after its last member and any comments that follow that. */
function append(text: string, container: Node, lines: string[], unit: string): Edit[] {
  if (lines.length === 0) return [];
  const lineEnd = lineEndOf(text);
  const outerIndent = /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', container.offset) + 1))?.[0] ?? '';
  const closer = container.offset + container.length - 1;
  const end = text.slice(0, closer).trimEnd().length;
  const added = lines.map((line) => lineEnd + outerIndent + unit + line).join('');
  const beforeCloser = /[\r\n]/.test(text.slice(end, closer)) ? '' : lineEnd + outerIndent;
  const last = container.children?.at(-1);
  const lastEnd = last && last.offset + last.length;
  const comma = lastEnd === undefined || isCommaNext(text, lastEnd) ? [] : [insertion(lastEnd, ',')];
  return [...comma, insertion(end, added + beforeCloser)];
}

function isCommaNext(text: string, offset: number): boolean {
  const scanner = createScanner(text, true);
  scanner.setPosition(offset);
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',';
}

function lineEndOf(text: string): string {
  return /\r?\n/.exec(text)?.[0] ?? '\n';
}

function insertion(offset: number, content: string): Edit {
  return { offset, length: 0, content };
}
