/** Controls, line separators, and the marks that reorder the text around them. */
const UNPRINTABLE = /[\p{Cc}\u2028\u2029\u200e\u200f\u202a-\u202e\u2066-\u2069]+/gu;

/** Puts a message into the user's language, and its arguments in the place of `{0}`, `{1}` and so on. */
export type Translate = (template: string, ...args: (string | number)[]) => string;

/** Text from a program or a user, made safe to print on one line of a terminal. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, ' ').trim();
}

/** Translates for a terminal. `translations` has the messages by their English text. */
export function translator(translations: Record<string, string> = {}): Translate {
  return (template, ...args) =>
    (translations[template] ?? template).replace(/\{(\d)\}/g, (_, index: string) =>
      printable(`${args[Number(index)]}`),
    );
}
