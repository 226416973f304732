// What the releases up to 0.3.0 offered. Programs, keybindings and settings files rely on it, so these lists only ever grow.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import ts from 'typescript';

const { contributes } = JSON.parse(readFileSync('package.json', 'utf8'));

const COMMANDS =
  'open new attach end endAll signal split rename clear showOutput endIdle newWithProfile search openUrl start startAll restart save dismiss stop stopAll restartAll import attachBeside installCommandLine';
/** Each with its type, default and scope. */
const SETTINGS = {
  enabled: ['boolean', true, 'machine'],
  // Raised from 8, which refuses nothing that was allowed.
  maxTerminalsPerWorkspace: ['integer', 32, 'resource'],
  scrollbackMaxBytes: ['integer', 1048576, 'resource'],
  shellPath: ['string', '', 'machine'],
  shellArgs: ['array', [], 'machine'],
  disposeGraceMs: ['integer', 3000, 'machine'],
  shellIntegration: ['boolean', true, 'machine'],
  notifyWhenDetached: ['boolean', true, 'window'],
  keepAliveMinutes: ['number', 0, 'machine'],
  notifyAfterSeconds: ['number', 10, 'window'],
  sessions: ['array', [], 'resource'],
  rememberSessions: ['boolean', true, 'machine'],
  stopGraceSeconds: ['number', 10, 'resource'],
  replaceEditorCommands: ['boolean', true, 'machine'],
};
const API = {
  OperatorTerminals: 'open show list write resize signal replay close onDidOutput onDidExit onDidChange',
  OpenOptions: 'folder name columns rows directory command env',
  SessionInfo: 'id folder name shell pid columns rows live attached exitCode directory busy lastCommand runState ports',
  Signal: 'SIGINT SIGTERM SIGKILL SIGQUIT SIGHUP SIGTSTP',
  ErrorCode: 'DISABLED TOO_MANY_TERMINALS NO_SHELL NO_FOLDER NO_TERMINAL EXITED BAD_ARGUMENT',
};

const missing = (released, present) => released.filter((name) => !present.includes(name));

describe('the released names', () => {
  it('of the commands, the profile and the view are all still there', () => {
    const ids = COMMANDS.split(' ').map((name) => `operatorTerminal.${name}`);
    assert.deepEqual(
      missing(
        ids,
        contributes.commands.map(({ command }) => command),
      ),
      [],
    );
    const [{ id, title }] = contributes.terminal.profiles;
    assert.deepEqual(
      [id, title, contributes.views.explorer[0].id],
      ['operatorTerminal.profile', 'Operator Terminal', 'operatorTerminal.sessions'],
    );
  });

  it('of the settings still have their types, defaults and scopes', () => {
    for (const [name, released] of Object.entries(SETTINGS)) {
      const setting = contributes.configuration.properties[`operatorTerminal.${name}`];
      assert.deepEqual([setting?.type, setting?.default, setting?.scope], released, name);
    }
  });

  it('of the API are all still declared', () => {
    const { statements } = ts.createSourceFile(
      'api.d.ts',
      readFileSync('src/api.d.ts', 'utf8'),
      ts.ScriptTarget.Latest,
    );
    for (const [type, released] of Object.entries(API)) {
      const declaration = statements.find(({ name }) => name?.text === type);
      const names =
        declaration.members?.map(({ name }) => name.text) ?? declaration.type.types.map(({ literal }) => literal.text);
      assert.deepEqual(missing(released.split(' '), names), [], type);
    }
  });
});
