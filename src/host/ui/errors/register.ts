import * as vscode from 'vscode';
import type { Services } from '../../services';
import { OPEN_PLACE_COMMAND, openPlace } from './places';
import { TabLinks } from './tab-links';

/** Wires up the ways from output to a place in a file. */
export function registerErrors(services: Services): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.window.registerTerminalLinkProvider(new TabLinks(services.sessions)),
    vscode.commands.registerCommand(OPEN_PLACE_COMMAND, openPlace),
  );
}
