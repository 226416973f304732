// Windows without an editor, and the real keeper that they start.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { addressOf } from '../../src/keeper/protocol/address';
import type { KeeperClient } from '../../src/keeper/client/client';
import { Connector, type ConnectorOptions } from '../../src/keeper/client/connector';
import { MAX_MESSAGE_BYTES, type WindowInfo } from '../../src/keeper/protocol/wire';
import { signalProcess } from './process-table';
import { FOR_EVER, inHome, onCleanUp, User } from './sessions';

export const KEEPER_SCRIPT = resolve('dist/keeper.js');

export type WindowOptions = Partial<WindowInfo> &
  Partial<Pick<ConnectorOptions, 'storage' | 'protocol' | 'script' | 'pingRenderer' | 'handleSilence'>> & {
    /** The class of another release. */
    Connector?: typeof Connector;
  };

export const defaultStorage = (): string => inHome('s');

export function windowInfo(info: Partial<WindowInfo> = {}): WindowInfo {
  return { workspace: 'first', folders: ['alpha', 'beta'], keepAliveMs: FOR_EVER, graceMs: 100, sockets: {}, ...info };
}

/** The keepers that this process started for a storage folder. */
export function keepersOf(storage = defaultStorage()): number[] {
  const env = { ...process.env, LC_ALL: process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8' };
  return execFileSync('ps', ['-ww', '-A', '-o', 'ppid=,pid=,args='], { encoding: 'utf8', env })
    .split('\n')
    .filter((row) => parseInt(row) === process.pid && row.endsWith(`keeper.js ${storage}`))
    .map((row) => Number(row.trim().split(/\s+/)[1]));
}

export function connectorFor(options: WindowOptions = {}, logged: string[] = []): Connector {
  const {
    storage = defaultStorage(),
    script = KEEPER_SCRIPT,
    protocol,
    pingRenderer,
    handleSilence,
    ...rest
  } = options;
  const { Connector: Class = Connector, ...info } = rest;
  const connector = new Class({
    pingRenderer,
    handleSilence,
    script,
    protocol,
    storage,
    log: { error: (message) => logged.push(message) },
    describeWindow: () => windowInfo(info),
    handleConnect: () => undefined,
  });
  onCleanUp(() => {
    connector.dispose();
    for (const pid of keepersOf(storage)) signalProcess(pid, 'SIGKILL');
    for (const version of [1, undefined])
      rmSync(addressOf(storage, version).directory, { recursive: true, force: true });
  });
  return connector;
}

/** A window that has joined the keeper, after starting it if need be. */
export async function openWindow(options: WindowOptions = {}): Promise<User<KeeperClient>> {
  const logged: string[] = [];
  return new User(await connectorFor(options, logged).demand(), logged);
}

/** Makes the keeper drop a window's connection, by sending more than it accepts. */
export async function dropConnection(client: KeeperClient): Promise<void> {
  const oversized = client.rename('', 'a'.repeat(MAX_MESSAGE_BYTES));
  await assert.rejects(oversized, /connection to the keeper was interrupted/);
}

/** Holds up this process's event loop, as a busy extension would, until the condition holds. */
export function block(condition: () => boolean): void {
  const deadline = performance.now() + 15_000;
  while (!condition()) {
    if (performance.now() > deadline) throw new Error(`Timed out waiting for ${condition}`);
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
  }
}
