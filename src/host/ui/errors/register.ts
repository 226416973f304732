import * as vscode from 'vscode';
import type { Services } from '../../services';
import { registerCommands } from '../commands/register';
import { listErrorsInProblems } from './diagnostics';
import { ErrorWalk } from './go-to-error';
import { OPEN_PLACE_COMMAND, openPlace } from './places';
import { TabLinks } from './tab-links';

/** Wires up the ways from output to a place in a file. */
export function registerErrors(services: Services): vscode.Disposable {
  const walk = new ErrorWalk(services);
  return vscode.Disposable.from(
    listErrorsInProblems(services),
    registerCommands(services.tabs, { goToError: (argument) => walk.next(argument) }),
    vscode.window.registerTerminalLinkProvider(new TabLinks(services.sessions)),
    vscode.commands.registerCommand(OPEN_PLACE_COMMAND, openPlace),
  );
}
