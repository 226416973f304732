import * as v from 'valibot';
import type { Launch } from '../pty/pty';
import type { Declaration } from '../project/declaration';

/** Control characters other than a tab or a line feed. Typed into a shell, they would act as keys. */
const CONTROL_KEYS = /[^\P{Cc}\t\n]/u;

/** Variables to add to a shell's environment, or with `null` to remove from it. */
export const environmentSchema = v.pipe(
  v.custom<unknown>((value) => !Array.isArray(value)),
  v.record(v.pipe(v.string(), v.regex(/^[^=\0]+$/)), v.nullable(v.pipe(v.string(), v.excludes('\0')))),
);

/** A command line that is typed into the shell once, at its first prompt. */
export interface FirstCommand {
  line: string;
  /** Whether Enter follows. If not, the line waits at the prompt for the user. */
  submit: boolean;
}

/** Plain data from which a session starts. New, Split, a profile and a declared session differ only in this. */
export interface SessionSpec {
  /** The workspace folder's URI, or empty when no folder is open. */
  folder: string;
  folderName: string;
  name?: string;
  /** A codicon's id, such as `globe`. */
  icon?: string;
  /** A theme colour's id, such as `terminal.ansiGreen`. */
  color?: string;
  launch: Launch;
  /** The secret by which the shell shows that a command line comes from it, and not from a program's output. */
  nonce: string;
  /** Whether the launch loads shell integration, so that the shell can be expected to mark its prompts. */
  hasIntegration?: boolean;
  command?: FirstCommand;
  declaration?: Declaration;
  /** What `launch.env` has from the declaration's env files. */
  fileVariables?: Record<string, string>;
}

/** Whether a command line reaches the shell as it is when it is typed. */
export function isTypable(line: string): boolean {
  return !CONTROL_KEYS.test(line);
}
