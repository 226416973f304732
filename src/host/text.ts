import { printable } from '../core/base/text';

const BREAK = '\u200b';
/** The first characters of what the editor would draw as an icon, a link, an image or an element. */
const MARKUP = /\$(?=\()|\](?=[([:])|:(?=\/\/)|\bwww(?=\.)|@(?=[\w-]+\.\w)|<(?=[a-z/!])|&(?=#?\w+;)|\\(?=[([:.@])/gi;

/** Makes text from a program or a user safe for a label, a tooltip or a notification. It looks the same. */
export function asText(text: string, maxLength = 200): string {
  const characters = [...printable(text.slice(0, 2 * maxLength + 2))];
  const short = characters.length > maxLength ? `${characters.slice(0, maxLength - 1).join('')}…` : characters.join('');
  return short.replace(MARKUP, `$&${BREAK}`);
}

/** A label as the user would have typed it. */
export function fromLabel(label: string): string {
  return label.replaceAll(BREAK, '');
}
