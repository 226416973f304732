// For the tests that run inside an extension host.

import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { waitFor } from './until';

export const [alpha, beta] = (vscode.workspace.workspaceFolders ?? []).map((folder) => folder.uri);
export const extension = vscode.extensions.getExtension('operator-terminal.operator-terminal');
export const IS_WINDOWS = process.platform === 'win32';

const changed = new Map();

/** Undone after the test. */
export async function configure(name, value, folder = undefined) {
  const key = name.includes('.') ? name : `operatorTerminal.${name}`;
  const target = folder ? vscode.ConfigurationTarget.WorkspaceFolder : vscode.ConfigurationTarget.Global;
  const update = (to) => vscode.workspace.getConfiguration(undefined, folder).update(key, to, target);
  changed.set(`${key} ${folder}`, () => update(undefined));
  await update(value);
}

/** Gives each test of the suite a clean slate, and returns the API with a few conveniences. */
export function useExtension() {
  const context = {
    api: undefined,
    subscriptions: [],
    /** Collects an event's values until the test ends. */
    record(event) {
      const values = [];
      event((value) => values.push(value), undefined, context.subscriptions);
      return values;
    },
    info: (id) => context.api.list().find((session) => session.id === id),
    /** Types a line, and waits until the session's replay matches. */
    async run(id, line, pattern) {
      await context.api.write(id, `${line}\r`);
      const explain = () => context.api.replay(id);
      return waitFor(async () => (await explain()).match(pattern), String(pattern), { explain });
    },
  };
  before(async () => {
    context.api = await extension.activate();
  });
  afterEach(async () => {
    for (const subscription of context.subscriptions.splice(0)) subscription.dispose();
    for (const undo of changed.values()) await undo();
    changed.clear();
    await Promise.all(context.api.list().map(({ id }) => context.api.close(id)));
    await closeTabs();
  });
  return context;
}

export async function closeTabs() {
  for (const terminal of vscode.window.terminals) terminal.dispose();
  await waitFor(() => vscode.window.terminals.length === 0, 'every tab to close');
}

export function rejectsWith(promise, code, message = /./) {
  return assert.rejects(promise, (error) => {
    assert.ok(error instanceof Error);
    assert.equal(error.code, code);
    assert.match(error.message, message);
    return true;
  });
}

export function isAlive(pid) {
  assert.ok(pid > 1);
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
