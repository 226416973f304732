import type { Declaration, StartOptions, UserShell } from '../project/declaration';
import type { ShellSpec } from '../shell/spec';

/**
 * Plain data from which a session starts. It is a command session if its declaration has a command, and then `launch` is
 * the user's shell without shell integration. Otherwise it is a shell session.
 */
export interface SessionSpec extends ShellSpec, UserShell {
  /** The workspace folder's URI, or empty when no folder is open. */
  folder: string;
  folderName: string;
  name?: string;
  /** A codicon's id, such as `globe`. */
  icon?: string;
  /** A theme colour's id, such as `terminal.ansiGreen`. */
  color?: string;
  declaration?: Declaration;
  /** How a command session's first run is asked for. */
  how?: Omit<StartOptions, 'entry' | 'graceMs'>;
  /** `stopGraceSeconds`, for a stop that no window asks for. */
  stopGraceMs: number;
  /** It was given a profile or variables of its own, so it cannot stand in for a new terminal. */
  isCustom?: boolean;
  /** `operator-terminal up` has started it, so it stays until `down`. */
  staysUntilDown?: boolean;
  /** For the lines that a command session writes into its tab: the window's messages, by their English text. */
  translations?: Record<string, string>;
}
