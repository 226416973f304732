#!/usr/bin/env node
// The `operator-terminal` command. It is for a person at a terminal, and has no verb that types text or prints output.

import { closeSync } from 'node:fs';
import { isatty } from 'node:tty';
import { Command, Option } from 'commander';
import { describeError } from '../core/base/errors';
import { Attachment } from './attachment';
import { chooseSession } from './choose';
import { findSessions } from './keepers';
import { DEFAULT_DETACH_KEY, KeyReader, parseDetachKey } from './keys';
import { newToken, refuseLoop, sessionAround } from './nesting';
import { printable, tableOf } from './table';

/** The bundler fills this in from package.json. */
declare const VERSION: string;

function warn(message: string): void {
  process.stderr.write(`operator-terminal: ${printable(message)}\n`);
}

/** Waits for what has been printed, which a pipe takes in its own time. */
function exit(status: number): void {
  process.stdout.write('', () => process.stderr.write('', () => process.exit(status)));
}

async function list(): Promise<void> {
  const sessions = await findSessions(warn);
  process.stdout.write(tableOf(sessions.map(({ state }) => state)));
  exit(0);
}

async function attach(name: string | undefined, options: { detachKey: string }): Promise<void> {
  const keys = new KeyReader(parseDetachKey(options.detachKey));
  if (!process.stdin.isTTY || !process.stdout.isTTY) {
    throw new Error('attach needs a terminal as its input and output. With ssh, add -t.');
  }
  const sessions = await findSessions(warn);
  const session = await chooseSession(sessions, name);
  const around = await sessionAround(sessions);
  refuseLoop(session, around, sessions);
  process.exit(await new Attachment(session, () => newToken(around), keys).ended);
}

const program = new Command('operator-terminal')
  .description('Reach the sessions that Operator Terminal keeps, without the editor.')
  .version(VERSION);
program.command('list').description('list the kept sessions: folder, name, state and ports').action(list);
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
