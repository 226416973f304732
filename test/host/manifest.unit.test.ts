import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import {
  commandId,
  COMMANDS,
  DECLARED_SETTING,
  ENV_FILE_SETTING,
  PROFILE_ID,
  PROFILE_TITLE,
  SETTINGS,
  VIEW_ID,
} from '../../src/host/ids';

const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));
const manifest = readJson('package.json');
const { contributes } = manifest;

function sourceFiles(directory) {
  return readdirSync(directory, { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? sourceFiles(join(directory, entry.name)) : join(directory, entry.name),
  );
}

/** Every literal that is given to `l10n.t` or a `Translate`, or as a template to a TerminalError. */
function messagesInSource() {
  const messages = new Set<string>();
  const visit = (node) => {
    const callee = (ts.isCallExpression(node) || ts.isNewExpression(node)) && node.expression.getText();
    const message =
      node.arguments?.[{ 'vscode.l10n.t': 0, t: 0, importProblem: 0, TerminalError: 1, super: 1 }[callee]];
    if (callee === 'super' && !/ extends TerminalError /.test(ts.findAncestor(node, ts.isClassLike).getText())) return;
    if (message && ts.isStringLiteral(message)) messages.add(message.text);
    else if (message) assert.match(message.getText(), /^(\w+\.)?template$/, 'a message must be one literal');
    ts.forEachChild(node, visit);
  };
  for (const file of sourceFiles('src')) {
    visit(ts.createSourceFile(file, readFileSync(file, 'utf8'), ts.ScriptTarget.Latest, true));
  }
  return [...messages].sort();
}

describe('the manifest', () => {
  it('has the commands, the profile and the view that the code has', () => {
    assert.deepEqual(
      contributes.commands.map(({ command }) => command),
      COMMANDS.map(commandId),
    );
    assert.deepEqual(
      contributes.terminal.profiles.map(({ id, title }) => [id, title]),
      [[PROFILE_ID, PROFILE_TITLE]],
    );
    assert.equal(contributes.views.explorer[0].id, VIEW_ID);
    for (const { command } of [...Object.values(contributes.menus).flat(), ...contributes.keybindings]) {
      assert.ok(COMMANDS.map(commandId).includes(command), command);
    }
  });

  it('has the defaults and bounds that the code has', () => {
    const rules = (entries) => entries.map(([name, rule]) => [name, rule.default, rule.minimum, rule.maximum]);
    assert.deepEqual(
      rules(
        Object.entries(contributes.configuration.properties).filter(
          ([name]) => ![DECLARED_SETTING, ENV_FILE_SETTING].includes(name.split('.')[1]),
        ),
      ),
      rules(Object.entries(SETTINGS).map(([name, rule]) => [`operatorTerminal.${name}`, rule])),
    );
  });

  it('keeps the choice of the shell from repositories, and stays off in untrusted ones', () => {
    for (const name of [
      'enabled',
      'shellPath',
      'shellArgs',
      'shellIntegration',
      'keepAliveMinutes',
      'rememberSessions',
    ]) {
      assert.equal(contributes.configuration.properties[`operatorTerminal.${name}`].scope, 'machine');
    }
    assert.equal(manifest.capabilities.untrustedWorkspaces.supported, false);
  });

  it('offers nothing to an agent', () => {
    assert.doesNotMatch(Object.keys(contributes).join(), /languageModel|chat|mcp/i);
    for (const file of sourceFiles('src')) assert.doesNotMatch(readFileSync(file, 'utf8'), /vscode\.(lm|chat)\b/);
  });
});

describe('the Chinese translation', () => {
  const placeholders = (text) => (text.match(/\{\d\}|\(command:.*\)|operatorTerminal\.\w+/g) ?? []).sort();
  const assertTranslates = (english, chinese) => {
    assert.match(chinese, /\p{Script=Han}/u, english);
    assert.deepEqual(placeholders(chinese), placeholders(english), english);
  };

  it('has every string of the manifest', () => {
    const keys = [...JSON.stringify(manifest).matchAll(/"%([\w.]+)%"/g)].map((match) => match[1]).sort();
    const [english, chinese] = ['package.nls.json', 'package.nls.zh-cn.json'].map(readJson);
    assert.deepEqual(Object.keys(english).sort(), keys);
    assert.deepEqual(Object.keys(chinese).sort(), keys);
    for (const key of keys) assertTranslates(english[key], chinese[key]);
  });

  it('has every string of the source, and no other', () => {
    const bundle = readJson('l10n/bundle.l10n.zh-cn.json');
    assert.deepEqual(Object.keys(bundle).sort(), messagesInSource());
    for (const [english, chinese] of Object.entries(bundle)) assertTranslates(english, chinese);
  });
});
