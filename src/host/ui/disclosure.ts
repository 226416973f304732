// What the user is shown before `autoStart` runs anything, spelled out so that nothing can hide. This needs no editor.

import { createHash } from 'node:crypto';
import type { Declaration } from '../../core/project/declaration';
import { type DeclaredSession, withDependencies } from '../../core/project/entries';

/** All that a repository's settings contribute to what `autoStart` would run. */
export interface Disclosure {
  sessions: Declaration[];
  /** The workspace's own `terminal.integrated.env.<os>`, which can run code too, as through PROMPT_COMMAND. */
  workspaceEnv: Record<string, string | null>;
}

/** Stored answers depend on the order of these keys. A new key goes last, so that an entry without it keeps its digest. */
const KEYS = [
  'name',
  'directory',
  'command',
  'env',
  'envFile',
  'dependsOn',
  'ready',
  'restartOnFailure',
  'brokenWhen',
  'fixedWhen',
  'stop',
  'restartOn',
] as const;

/** Controls, formatting and reordering marks, other kinds of space, and letters that are drawn as nothing. */
const INVISIBLE = /[\p{C}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\u2800⟨⟩]|[^\P{Zs} ]|(?<=\p{M}\p{M})\p{M}/gu;
/** A long run of spaces would push the rest of a line out of sight. */
const PADDING = / {4,}/g;

/** The entries that have `autoStart`, and all that they depend on. */
export function disclosureOf(declared: DeclaredSession[], workspaceEnv: Disclosure['workspaceEnv']): Disclosure {
  const wanted = declared.filter(({ autoStart }) => autoStart);
  const sessions = withDependencies(wanted, declared).map(
    (session) => Object.fromEntries(KEYS.map((key) => [key, session[key]])) as Pick<Declaration, (typeof KEYS)[number]>,
  );
  return { sessions, workspaceEnv };
}

/** An answer is stored with this, and holds for as long as it stays the same. */
export function digestOf(disclosure: Disclosure): string {
  return createHash('sha256').update(JSON.stringify(disclosure)).digest('hex');
}

/** The text on one line, with each character that could not be seen written as `⟨U+202E⟩`. */
export function spellOut(text: string): string {
  const codeOf = (character: string): string =>
    (character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0');
  return text
    .replace(INVISIBLE, (character) => `⟨U+${codeOf(character)}⟩`)
    .replace(PADDING, (spaces) => `⟨U+0020 × ${spaces.length}⟩`);
}
