import type * as vscode from 'vscode';
import type { ScreenOptions } from '../../core/screen/options';
import type { Capabilities } from '../editor/capabilities';
import { repair, setting, terminalSetting } from './settings';

/** The options that make a session's screen behave as a tab in this window does. */
export function screenOptions(capabilities: Capabilities, folder: vscode.Uri | undefined): ScreenOptions {
  const wholeNumber = (name: string, rule: { default: number; minimum: number }): number =>
    repair(terminalSetting(name), { ...rule, maximum: 1_000_000 });
  return {
    ...capabilities.current,
    scrollbackMaxBytes: setting('scrollbackMaxBytes', folder),
    scrollbackLines: wholeNumber('scrollback', { default: 1000, minimum: 0 }),
    tabStopWidth: wholeNumber('tabStopWidth', { default: 8, minimum: 1 }),
    unicodeVersion: terminalSetting('unicodeVersion') === '6' ? '6' : '11',
    kittyKeyboard: terminalSetting('enableKittyKeyboardProtocol') === true,
  };
}
