import type { ErrorCode } from '../../api';

/**
 * A failure that a user or an API caller can act on. The English template and its arguments stay
 * apart, so that the host can translate the one and escape the others.
 */
export class TerminalError extends Error {
  readonly args: string[];

  constructor(
    readonly code: ErrorCode,
    readonly template: string,
    ...args: (string | number)[]
  ) {
    super(template.replace(/\{(\d)\}/g, (_, index: string) => String(args[Number(index)])));
    this.args = args.map(String);
  }
}

/** A `TerminalError` as plain data, in which form it can be part of a state or cross a socket. */
export interface ErrorData {
  code: string;
  template: string;
  args: string[];
}

export function errorFrom(data: ErrorData): TerminalError {
  return new TerminalError(data.code as ErrorCode, data.template, ...data.args);
}

/** Any error as data. One that is no `TerminalError` is taken for a failure to start a command. */
export function dataOf(error: unknown): ErrorData {
  const { code, template, args } =
    error instanceof TerminalError
      ? error
      : new TerminalError('NO_SHELL', 'The command could not be started: {0}', describeError(error));
  return { code, template, args };
}

export function describeError(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as `ENOENT`. */
export function errnoOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}
