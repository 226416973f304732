import { existsSync, readFileSync } from 'node:fs';
import * as path from 'node:path';
import type { Environment } from './environment';

const REPORT_FILE = 'OPERATOR_TERMINAL_REPORT';
const DONE_FILE = 'OPERATOR_TERMINAL_DONE';

/** These describe the reporting shell or its terminal, and would be wrong in any other. */
const REPORTERS_OWN = new Set([
  REPORT_FILE,
  DONE_FILE,
  'VSCODE_IPC_HOOK_CLI',
  'VSCODE_NONCE',
  'PWD',
  'OLDPWD',
  'SHLVL',
  '_',
]);

interface ReportCommand {
  program: string;
  /** On Windows a command line, because cmd does not read quotes as other programs do. */
  args: string[] | string;
  variables: Environment;
}

/**
 * A command that writes its own environment into `directory`. It is not Node, which would obey a NODE_OPTIONS in
 * that environment and attach the debugger. It always succeeds, because the editor shows a failed terminal's status.
 */
export function reportCommand(directory: string): ReportCommand {
  const variables = { [REPORT_FILE]: path.join(directory, 'report'), [DONE_FILE]: path.join(directory, 'done') };
  if (process.platform === 'win32') {
    const program = path.join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', 'cmd.exe');
    // /d skips AutoRun, and /u writes UTF-16.
    return { program, args: `/d /u /c set >"%${REPORT_FILE}%" & type nul >"%${DONE_FILE}%" & exit 0`, variables };
  }
  const script = `/usr/bin/env -0 >"$${REPORT_FILE}"; true >"$${DONE_FILE}"; exit 0`;
  return { program: '/bin/sh', args: ['-c', script], variables };
}

/** What that command wrote, or undefined until it has finished. */
export function readReport(directory: string): Environment | undefined {
  if (!existsSync(path.join(directory, 'done'))) return undefined;
  const bytes = readFileSync(path.join(directory, 'report'));
  const entries = process.platform === 'win32' ? bytes.toString('utf16le').split('\r\n') : bytes.toString().split('\0');
  const variables = entries.flatMap((entry) => {
    const [, name, value] = /^([^=]+)=(.*)$/s.exec(entry) ?? [];
    return name && !REPORTERS_OWN.has(name) ? [[name, value] as const] : [];
  });
  return Object.fromEntries(variables);
}
