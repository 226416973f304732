// A Pseudoterminal is not told of the editor's Clear, nor a profile of the directory that a command asked for.
// An extension may register the id of such a command, and disposing of it gives the editor's own back.
// That works in 1.96 to 1.139, and is not documented.

import * as vscode from 'vscode';
import { describeError } from '../../core/base/errors';
import { log } from '../log';

/** `original` runs the editor's own command, with the same arguments. */
export type OverrideHandler = (args: unknown[], original: () => Promise<unknown>) => Promise<unknown>;

/** Takes the place of one of the editor's commands while it is active. */
export class CommandOverride implements vscode.Disposable {
  private isActive = false;
  private originalsRunning = 0;
  private registration: vscode.Disposable | undefined;

  constructor(
    private readonly id: string,
    private readonly handler: OverrideHandler,
  ) {}

  setActive(isActive: boolean): void {
    this.isActive = isActive;
    this.update();
  }

  dispose(): void {
    this.setActive(false);
  }

  private update(): void {
    if (this.isActive && this.originalsRunning === 0) {
      this.registration ??= this.register();
    } else {
      this.registration?.dispose();
      this.registration = undefined;
    }
  }

  /** Fails if another extension has taken the command, which then stays theirs. */
  private register(): vscode.Disposable | undefined {
    try {
      return vscode.commands.registerCommand(this.id, (...args) => this.handler(args, () => this.runOriginal(args)));
    } catch (error) {
      log.warn(describeError(error));
      return undefined;
    }
  }

  private async runOriginal(args: unknown[]): Promise<unknown> {
    this.originalsRunning++;
    this.update();
    try {
      return await vscode.commands.executeCommand(this.id, ...args);
    } finally {
      this.originalsRunning--;
      this.update();
    }
  }
}
