import { win32 } from 'node:path';

/**
 * The title that a Windows console has until a program sets one: the path of its program. An elevated console has a
 * translated "Administrator: " before it, and cmd.exe adds " - " and the command that it is running.
 */
const DEFAULT_CONSOLE_TITLE = /^(?:[^:\\]+: +)?([a-z]:\\.+?\.(?:exe|com|cmd|bat))(?: +- .*| *)$/i;

/** Shortens `C:\Windows\system32\cmd.exe` to `cmd`, as the built-in terminal does. Any other title is kept. */
export function shortenConsoleTitle(title: string): string {
  const program = DEFAULT_CONSOLE_TITLE.exec(title)?.[1];
  return program ? win32.parse(program).name : title;
}
