/** Undoes the escaping of a value in OSC 633, where `\\` is a backslash and `\x3b` a semicolon. */
export function unescapeValue(value: string): string {
  return value.replace(/\\(\\|x([\da-f]{2}))/gi, (_, escaped: string, hex?: string) =>
    hex ? String.fromCharCode(parseInt(hex, 16)) : escaped,
  );
}

export function escapeValue(text: string): string {
  const hexOf = (character: string): string => character.charCodeAt(0).toString(16).padStart(2, '0');
  return text.replace(/[\\;\p{Cc}]/gu, (character) => (character === '\\' ? '\\\\' : `\\x${hexOf(character)}`));
}

/** The path in an OSC that reports the shell's working directory, or nothing if the OSC is another. */
export function directoryIn(command: number, data: string): string | undefined {
  if (command === 7) return pathOfFileUrl(data);
  if (command === 633 && data.startsWith('P;Cwd=')) return unescapeValue(data.slice('P;Cwd='.length).split(';')[0]);
  if (command === 1337 && data.startsWith('CurrentDir=')) return data.slice('CurrentDir='.length);
  if (command === 9 && data.startsWith('9;')) return data.slice('9;'.length).replace(/^"(.*)"$/, '$1');
  return undefined;
}

function pathOfFileUrl(url: string): string | undefined {
  // A Windows path loses the slash before its drive letter.
  const path = /^file:\/\/[^/]*(\/.*)$/.exec(url)?.[1].replace(/^\/(?=[a-z]:)/i, '');
  try {
    return path && decodeURIComponent(path);
  } catch {
    // Many prompts put $PWD there without encoding it.
    return path;
  }
}
