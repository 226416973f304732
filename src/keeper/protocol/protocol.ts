// What a window and a keeper say to each other, as JSON-RPC. docs/keeper.md gives the rule for changing it.

import { createHmac, timingSafeEqual } from 'node:crypto';
import type { SessionCalls } from '../../core/session/backend';

export const PROTOCOL_VERSION = 1;

/** The largest message that a keeper accepts. */
export const MAX_MESSAGE_BYTES = 4 * 1024 * 1024;
/** Longer input goes in parts. Even escaped as JSON, six bytes a character, a part fits in a message. */
export const MAX_PART_LENGTH = 512 * 1024;

/** Each call's parameters after the session's id, as `typeof` names them. */
export const SESSION_CALLS = {
  write: ['string'],
  resize: ['object'],
  signal: ['string'],
  replay: [],
  text: [],
  runningCommand: [],
  rename: ['string'],
  clear: [],
  configure: ['object'],
  place: ['object'],
  attach: ['string', 'object'],
  detach: ['string'],
  input: ['string', 'string'],
  close: ['number'],
} satisfies Record<keyof SessionCalls, string[]>;

/** The variables that name a socket belonging to one window. */
export const WINDOW_SOCKETS = ['VSCODE_IPC_HOOK_CLI', 'SSH_AUTH_SOCK'];

/** What a window tells the keeper about itself, on joining and whenever it changes. */
export interface WindowInfo {
  workspace: string;
  folders: string[];
  /** 0 leaves the keeper's own time as it is. */
  keepAliveMs: number;
  graceMs: number;
  sockets: Record<string, string | undefined>;
  /** Where the extension is installed, unless it runs from its source. */
  installation?: { directory: string; id: string };
}

export interface Greeting {
  protocol: number;
  pid: number;
  proof: string;
  challenge: string;
}

/** Shows knowledge of the secret without giving it away to whoever may have taken the pipe's name. */
export function prove(secret: string, role: 'keeper' | 'window', challenge: string): string {
  return createHmac('sha256', secret).update(`${role} ${challenge}`).digest('hex');
}

export function isProof(given: unknown, expected: string): boolean {
  const bytes = Buffer.from(String(given));
  return bytes.length === expected.length && timingSafeEqual(bytes, Buffer.from(expected));
}
