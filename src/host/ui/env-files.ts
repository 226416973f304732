// What the user is told, and offered, about env files.

import { constants, existsSync } from 'node:fs';
import { copyFile } from 'node:fs/promises';
import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { SessionState } from '../../core/session/backend';
import { entryOf } from '../declared/binding';
import type { Sessions } from '../sessions/sessions';
import { asText } from '../text';
import { listNames } from './run-words';

const MAX_NAMES = 12;

/** Names each `${NAME}` that an env file refers to and that is not set, once for each folder. */
export function reportUnsetVariables(sessions: Sessions): vscode.Disposable {
  const told = new Set<string>();
  return sessions.onEvent((event) => {
    if (event.type !== 'changed') return;
    const { folder, run } = event.state;
    const names = run?.unset?.filter((name) => !told.has(`${folder} ${name}`)) ?? [];
    if (names.length === 0) return;
    for (const name of names) told.add(`${folder} ${name}`);
    const text = vscode.l10n.t(
      'Not set: {0}. An env file refers to these variables, so they count as empty. Set them, or give them a default.',
      listNames(names, MAX_NAMES),
    );
    void vscode.window.showWarningMessage(text);
  });
}

/** For a session that could not start: the example of the env file that it lacks, if there is one. */
export function exampleEnvFile(state: SessionState): { name: string; copy(): Promise<void> } | undefined {
  const isMissing = (file: unknown): file is string =>
    typeof file === 'string' &&
    state.run?.error?.args[0] === file &&
    !existsSync(file) &&
    existsSync(`${file}.example`);
  const file = entryOf(state)?.envFile?.find(isMissing);
  if (!file) return undefined;
  return {
    name: asText(basename(`${file}.example`)),
    copy: () => copyFile(`${file}.example`, file, constants.COPYFILE_EXCL),
  };
}
