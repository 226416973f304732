import * as vscode from 'vscode';
import { SECTION, type SettingRule, SETTINGS, type Settings } from '../ids';
import { log } from '../log';
import { asText } from '../text';

/** The bad values that the user has been told of. */
const warned = new Set<string>();

export const PLATFORM_KEY = process.platform === 'win32' ? 'windows' : process.platform === 'darwin' ? 'osx' : 'linux';

/** A setting's value now. A bad one gives way to the default or the nearest bound, with one warning. */
export function setting<Name extends keyof Settings>(name: Name, folder?: vscode.Uri): Settings[Name] {
  const given = vscode.workspace.getConfiguration(SECTION, folder ?? null).get<unknown>(name);
  const value = repair(given, SETTINGS[name]);
  const complaint = `${name}=${JSON.stringify(given)}`;
  if (given !== undefined && JSON.stringify(value) !== JSON.stringify(given) && !warned.has(complaint)) {
    warned.add(complaint);
    warn(`${SECTION}.${name}`, given, value);
  }
  return value;
}

/** Reads every setting, so that a bad one is pointed out when it is made and not when it is first needed. */
export function checkSettings(): void {
  const folders = vscode.workspace.workspaceFolders?.map((folder) => folder.uri) ?? [undefined];
  for (const folder of folders) for (const name of Object.keys(SETTINGS)) setting(name as keyof Settings, folder);
}

export function stopGraceMs(folder: vscode.Uri | undefined): number {
  return setting('stopGraceSeconds', folder) * 1000;
}

export function terminalSetting<Value>(name: string, folder?: vscode.Uri): Value | undefined {
  return vscode.workspace.getConfiguration('terminal.integrated', folder).get<Value>(name);
}

export function repair<Value>(given: unknown, rule: SettingRule<Value>): Value {
  if (Array.isArray(rule.default)) {
    const isValid = Array.isArray(given) && given.every((item) => typeof item === 'string' && !item.includes('\0'));
    return isValid ? ([...(given as string[])] as Value) : rule.default;
  }
  if (typeof given !== typeof rule.default) return rule.default;
  if (typeof given !== 'number') return given as Value;
  const bounded = Math.min(Math.max(given, rule.minimum ?? -Infinity), rule.maximum ?? Infinity);
  return (rule.allowsFractions ? bounded : Math.floor(bounded)) as Value;
}

function warn(name: string, given: unknown, used: unknown): void {
  log.warn(`The setting ${name} is not valid`);
  const open = vscode.l10n.t('Open Settings');
  const message = vscode.l10n.t(
    'The setting {0} cannot be {1}, so {2} is used instead.',
    name,
    asText(JSON.stringify(given), 60),
    JSON.stringify(used),
  );
  void vscode.window.showWarningMessage(message, open).then((choice) => {
    if (choice === open) void vscode.commands.executeCommand('workbench.action.openSettings', name);
  });
}
