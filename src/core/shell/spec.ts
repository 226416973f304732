import type { Launch } from '../pty/pty';

/** Control characters other than a tab or a line feed. Typed into a shell, they would act as keys. */
const CONTROL_KEYS = /[^\P{Cc}\t\n]/u;

/** A command line that is typed into the shell once, at its first prompt. */
export interface FirstCommand {
  line: string;
  /** Whether Enter follows. If not, the line waits at the prompt for the user. */
  submit: boolean;
}

/** Plain data from which an interactive shell starts. */
export interface ShellSpec {
  launch: Launch;
  /** The secret by which the shell shows that a command line comes from it, and not from a program's output. */
  nonce: string;
  /** Whether the launch loads shell integration, so that the shell can be expected to mark its prompts. */
  hasIntegration?: boolean;
  command?: FirstCommand;
}

/** Whether a command line reaches the shell as it is when it is typed. */
export function isTypable(line: string): boolean {
  return !CONTROL_KEYS.test(line);
}
