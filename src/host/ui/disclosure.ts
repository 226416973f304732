// Spells out what `autoStart` would run, so that nothing in it can hide. This needs no editor.

/** Controls, formatting and reordering marks, other kinds of space, and letters that are drawn as nothing. */
const INVISIBLE = /[\p{C}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\u2800⟨⟩]|[^\P{Zs} ]|(?<=\p{M}\p{M})\p{M}/gu;
/** A long run of spaces would push the rest of a line out of sight. */
const PADDING = / {4,}/g;

/** The text on one line, with each character that could not be seen written as `⟨U+202E⟩`. */
export function spellOut(text: string): string {
  const codeOf = (character: string): string =>
    (character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0');
  return text
    .replace(INVISIBLE, (character) => `⟨U+${codeOf(character)}⟩`)
    .replace(PADDING, (spaces) => `⟨U+0020 × ${spaces.length}⟩`);
}
