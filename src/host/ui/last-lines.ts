import { setTimeout as delay } from 'node:timers/promises';
import type { Sessions } from '../sessions/sessions';
import { asText } from '../text';

/** A hover or a picker opens without the lines rather than wait longer for a keeper. */
const TIMEOUT_MS = 1000;

/** The last lines of a session's screen, safe to show. There are none if the session cannot give them soon. */
export async function lastLinesOf(sessions: Sessions, id: string, count: number): Promise<string[]> {
  const lines = await Promise.race([sessions.lastLines(id, count), delay(TIMEOUT_MS, [])]).catch(() => []);
  return lines.map((line) => indentOf(line) + asText(line));
}

/** Compilers underline a column of the line above. */
function indentOf(line: string): string {
  return /^ {0,200}/.exec(line)?.[0] ?? '';
}
