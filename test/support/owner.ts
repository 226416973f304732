import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { buildSync } from 'esbuild';
import type { SessionState } from '../../src/core/session/backend';
import { inHome, onCleanUp, type Options, requestFor, until } from './sessions';

/** A registry in a process of its own, which a test can kill, starve or audit. It takes one call at a time. */
export class Owner {
  readonly child: ChildProcess;

  constructor(maxDescriptors = 256) {
    const outfile = inHome('owner.js');
    buildSync({ entryPoints: ['test/support/owner-main.ts'], outfile, bundle: true, platform: 'node' });
    const command = ['-c', `ulimit -n ${maxDescriptors}; exec "$0" --expose-gc "$1"`, process.execPath, outfile];
    this.child = spawn('/bin/sh', command, { stdio: ['ignore', 'inherit', 'inherit', 'ipc'] });
    onCleanUp(() => this.child.kill('SIGKILL'));
  }

  async call(method: string, ...args: unknown[]): Promise<any> {
    this.child.send({ method, args });
    const [{ result, error }] = await once(this.child, 'message');
    if (error) throw Object.assign(new Error(), error);
    return result;
  }

  open(options?: Options): Promise<SessionState> {
    return this.call('open', requestFor(options));
  }

  /** Waits for text on a session's screen, and gives the pattern's first group. */
  async sees(id: string, pattern: RegExp): Promise<string> {
    const text = () => this.call('text', id);
    return (await until(async () => pattern.exec(await text()), `the text ${pattern}`, text)).at(-1)!;
  }
}
