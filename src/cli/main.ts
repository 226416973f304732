#!/usr/bin/env node
// The `operator-terminal` command. No verb types text into a session or prints a program's output.

import { closeSync } from 'node:fs';
import { isatty } from 'node:tty';
import { Command, InvalidArgumentError, Option } from 'commander';
import { describeError } from '../core/base/errors';
import { Attachment } from './attachment';
import { chooseSession } from './choose';
import { down } from './down';
import { findSessions } from './keepers';
import { DEFAULT_DETACH_KEY, KeyReader, parseDetachKey } from './keys';
import { newToken, refuseLoop, sessionAround } from './nesting';
import { warn } from './report';
import { jsonOf, tableOf } from './table';
import { up } from './up';
import { Deadline } from './waiting';

/** The bundler fills this in from package.json. */
declare const VERSION: string;

/** A timer cannot count much further. */
const MAX_TIMEOUT_SECONDS = 1_000_000;

/** Waits for what has been printed, which a pipe takes in its own time. */
function exit(status: number): void {
  process.stdout.write('', () => process.stderr.write('', () => process.exit(status)));
}

async function list({ json = false }): Promise<void> {
  const states = (await findSessions({ mayBeNone: json })).map(({ state }) => state);
  process.stdout.write(json ? jsonOf(states) : tableOf(states));
  exit(0);
}

function parseSeconds(text: string): number {
  const seconds = Number(text.replace(/s$/, ''));
  if (seconds > 0 && seconds <= MAX_TIMEOUT_SECONDS) return seconds;
  throw new InvalidArgumentError('Give a number of seconds above 0, such as 60.');
}

async function attach(name: string | undefined, options: { detachKey: string }): Promise<void> {
  const keys = new KeyReader(parseDetachKey(options.detachKey));
  if (!process.stdin.isTTY || !process.stdout.isTTY) {
    throw new Error('attach needs a terminal as its input and output. With ssh, add -t.');
  }
  const sessions = await findSessions();
  const session = await chooseSession(sessions, name);
  const around = await sessionAround(sessions);
  refuseLoop(session, around, sessions);
  process.exit(await new Attachment(session, () => newToken(around), keys).ended);
}

const program = new Command('operator-terminal')
  .description('Start, stop and show the sessions of Operator Terminal, without the editor.')
  .version(VERSION);

/** A verb that acts on the entries of the nearest .vscode/settings.json. */
function projectVerb(
  name: string,
  description: string,
  act: (names: string[], deadline: Deadline, options: { kill?: boolean }) => Promise<number>,
): Command {
  return program
    .command(name)
    .description(description)
    .argument('[names...]', 'entries of operatorTerminal.sessions, or the start of their names; without any, all')
    .option('--timeout <seconds>', 'give up waiting after this long, with status 1', parseSeconds)
    .action(async (names: string[], options: { timeout?: number; kill?: boolean }) => {
      exit(await act(names, new Deadline(options.timeout), options));
    });
}

projectVerb('up', "start the project's sessions, and wait until they are ready", (names, deadline) =>
  up(names, deadline),
);
projectVerb('down', 'stop them in reverse order, and wait until they are gone', down).option(
  '--kill',
  'kill what outlasts Ctrl-C and SIGTERM',
);
projectVerb('restart', 'stop them and start them again', (names, deadline) => up(names, deadline, { restarts: true }));
program
  .command('list')
  .description('list the kept sessions: folder, name, state and ports')
  .option('--json', 'print an array of { folder, name, runState, ports }')
  .action(list);
program
  .command('attach')
  .description('show a session in this terminal; Ctrl-\\ detaches')
  .argument('[name]', "the session's name, or the start of it; without it, choose from a list")
  .addOption(
    new Option('--detach-key <key>', 'another key that detaches, such as ctrl-]')
      .env('OPERATOR_TERMINAL_DETACH_KEY')
      .default(DEFAULT_DETACH_KEY, DEFAULT_DETACH_KEY),
  )
  .action(attach);

// A reader such as `head` may leave early, and a terminal may hang up.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);
// At exit Node restores each terminal that is still open, and aborts with a core dump if that one has hung up.
const terminals = [0, 1, 2].filter((fd) => isatty(fd));
process.on('exit', () => terminals.filter((fd) => !isatty(fd)).forEach((fd) => closeSync(fd)));
// commander would take the editor's Node for an Electron app, whose arguments begin elsewhere.
program.parseAsync(process.argv, { from: 'node' }).catch((error) => {
  warn(describeError(error));
  exit(1);
});
