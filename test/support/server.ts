import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { join, resolve } from 'node:path';
import type { Sandbox } from './sandbox';
import type { EditorProgram } from './setup';
import { waitFor } from './until';

/** code-server or openvscode-server, on a free loopback port. */
export class Server {
  origin = '';
  /** What the server has printed so far. */
  log = () => '';

  constructor(
    readonly program: EditorProgram,
    private readonly sandbox: Sandbox,
  ) {}

  async start(): Promise<void> {
    const flags =
      this.program.kind === 'code-server'
        ? [
            '--bind-addr=127.0.0.1:0',
            '--auth=none',
            '--disable-update-check',
            '--ignore-last-opened',
            '--disable-proxy',
          ]
        : ['--host=127.0.0.1', '--port=0', '--without-connection-token', '--accept-server-license-terms'];
    const { child, output } = this.spawn([...flags, '--disable-telemetry', '--disable-workspace-trust']);
    this.log = output;
    const port = () => /(?:listening on|available at) http:\/\/(?:127\.0\.0\.1|localhost):(\d+)/.exec(output())?.[1];
    await waitFor(() => port() || child.exitCode !== null, `${this.program.label} to listen`, {
      timeoutMs: 60_000,
      explain: output,
    });
    if (!port()) throw new Error(`${this.program.label} did not start:\n${output()}`);
    this.origin = `http://127.0.0.1:${port()}`;
  }

  /** The address of a window on a folder, a .code-workspace file, or nothing. */
  url(workspace: string | undefined): string {
    if (!workspace) return `${this.origin}/?ew=true`;
    const parameter = workspace.endsWith('.code-workspace') ? 'workspace' : 'folder';
    return `${this.origin}/?${parameter}=${encodeURIComponent(workspace)}`;
  }

  /** Runs the editor's command line on the same directories, and returns what it printed. */
  async cli(...args: string[]): Promise<string> {
    const { child, output } = this.spawn(args);
    const [status] = await once(child, 'close');
    if (status !== 0) throw new Error(`${this.program.label} ${args.join(' ')} failed:\n${output()}`);
    return output();
  }

  private spawn(args: string[]): { child: ChildProcess; output: () => string } {
    const { root, userDataDir, extensionsDir } = this.sandbox;
    const directories = [`--user-data-dir=${userDataDir}`, `--extensions-dir=${extensionsDir}`];
    if (this.program.kind === 'openvscode-server') directories.push(`--server-data-dir=${join(root, 'server')}`);
    const command = [...this.program.command];
    if (command[1]?.endsWith('server-main.js')) command.splice(1, 0, resolve('test/support/without-gallery.js'));
    const child = this.sandbox.spawn([...command, ...directories, ...args], { EXTENSIONS_GALLERY: '{}' });
    let output = '';
    for (const stream of [child.stdout!, child.stderr!]) stream.on('data', (data) => (output += data));
    child.on('error', (error) => (output += error));
    return { child, output: () => output };
  }
}
