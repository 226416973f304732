import type * as vscode from 'vscode';
import type { Capabilities } from './editor/capabilities';
import type { Sessions } from './sessions/sessions';
import type { Starter } from './declared/starter';
import type { StoppedSessions } from './declared/stopped';
import type { Tabs } from './tabs/tabs';
import type { RunErrors } from './ui/errors/run-errors';

/** The objects that a window has one of, and that its features share. */
export interface Services {
  context: vscode.ExtensionContext;
  capabilities: Capabilities;
  sessions: Sessions;
  stopped: StoppedSessions;
  starter: Starter;
  tabs: Tabs;
  errors: RunErrors;
}
