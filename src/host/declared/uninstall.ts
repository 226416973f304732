import { join } from 'node:path';
import type * as vscode from 'vscode';
import { UninstallWatch } from '../../keeper/protocol/uninstall';
import { log } from '../log';
import { describeWindow } from '../sessions/window-info';
import { Records } from './records';

/**
 * Erases the remembered command lines once no profile has the extension. The editor deletes the storage folder itself
 * only one or two starts later, which for a server may be months away.
 *
 * A window runs on after the uninstall, and writes its records again as it closes. Dispose of this after that.
 */
export function forgetOnUninstall(context: vscode.ExtensionContext): vscode.Disposable {
  const storage = context.globalStorageUri.fsPath;
  const erase = (): void => new Records(join(storage, 'remembered'), log).erase();
  const watch = new UninstallWatch(storage, erase);
  watch.follow(describeWindow(context).installation);
  return {
    dispose() {
      watch.dispose();
      if (watch.isUninstalled()) erase();
    },
  };
}
