// The command line beside `tmux attach`. Both run on a PTY that this process reads, and need no editor.

import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { spawn } from 'node-pty';
import { startSshd } from '../test/cli/sshd';
import { environment, launcher, openEditor } from '../test/cli/support';
import { cleanUpSessions, inHome, onCleanUp } from '../test/support/sessions';
import { median, round } from './report';

const PROMPT = 'ready> ';
const SIZE = { columns: 120, rows: 40 };
const SLOW_BYTES_PER_MS = 250;
const FLOOD_MS = 2000;
const FLOOD = `yes '${'the quick brown fox '.repeat(4)}'`;
const TIMEOUT_MS = 60_000;

/** Makes a stream take as long over each chunk as a slow link would. */
function throttle(stream: { pause(): unknown; resume(): unknown }, bytes: number): void {
  stream.pause();
  setTimeout(() => stream.resume(), bytes / SLOW_BYTES_PER_MS);
}

/** Runs a client on a new PTY. */
function startClient([program, ...args]: string[], isSlow = false) {
  const env = { ...environment(), TERM: 'xterm-256color' };
  const pty = spawn(program, args, { cols: SIZE.columns, rows: SIZE.rows, env });
  const exited = new Promise((resolve) => pty.onExit(resolve));
  if (isSlow) pty.onData((data) => throttle(pty, data.length));
  return {
    /** Types the keys, and returns the time until `text` comes. */
    time(keys: string, text: string): Promise<number> {
      const startedAt = performance.now();
      if (keys) pty.write(keys);
      return new Promise((resolve, reject) => {
        const timer = setTimeout(() => reject(new Error(`${program} did not show "${text}"`)), TIMEOUT_MS);
        let recent = '';
        const listening = pty.onData((data) => {
          recent = recent.slice(-text.length) + data;
          if (!recent.includes(text)) return;
          resolve(performance.now() - startedAt);
          clearTimeout(timer);
          listening.dispose();
        });
      });
    },
    async end() {
      pty.kill();
      await exited;
    },
  };
}

/** A port on loopback that leads to `port`, and is slow on the way back. */
async function startSlowLink(port: number): Promise<number> {
  const server = createServer({ noDelay: true }, (near) => {
    const far = connect({ port, host: '127.0.0.1', noDelay: true });
    near.pipe(far);
    far.on('data', (data) => {
      near.write(data);
      throttle(far, data.length);
    });
    for (const socket of [near, far])
      socket.on('error', () => undefined).on('close', () => near.destroy() && far.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onCleanUp(() => server.close());
  return (server.address() as AddressInfo).port;
}

/** The two commands that attach, each to a shell with 1,000 lines of history. */
async function startSessions(): Promise<Record<string, string[]>> {
  const fill = `${FLOOD} | head -n 1100`;
  const window = await openEditor();
  await (await window.prompt({ name: 'bench', size: SIZE })).run(fill, `fox \r\n\x1b[?2004h${PROMPT}`);
  window.backend.disconnect();

  const tmux = ['tmux', '-u', '-f', '/dev/null', '-S', inHome('tmux')];
  const control = (...args: string[]) => execFileSync('tmux', [...tmux.slice(1), ...args], { env: environment() });
  control('new-session', '-d', 'env', `PS1=${PROMPT}`, 'bash', '--norc');
  onCleanUp(() => control('kill-server'));
  control('send-keys', fill, 'Enter');
  return { tmux: [...tmux, 'attach'], ours: [launcher(), 'attach', 'bench'] };
}

export async function attach(report, rounds = 3) {
  /** Takes turns, so that both meet the same load. */
  const compare = async (commands, count, measure, { isSlow = false } = {}) => {
    const samples = { tmux: [], ours: [] };
    for (let turn = 0; turn < count; turn++) {
      for (const name of Object.keys(samples)) {
        const startedAt = performance.now();
        const client = startClient(commands[name], isSlow);
        await client.time('', PROMPT.trim());
        samples[name].push(...(await measure(client, performance.now() - startedAt)));
        await client.end();
      }
    }
    report.figure('tmux attach', `${round(median(samples.tmux))} ms`);
    return { tmux: median(samples.tmux), ours: median(samples.ours) };
  };
  const noSlower = ({ tmux, ours }) => report.atMost('operator-terminal attach', ours, 'ms', tmux);
  const interrupt = async (client) => {
    await client.time(`${FLOOD}\r`, 'fox');
    await delay(FLOOD_MS);
    const time = await client.time('\x03', PROMPT.trim());
    await client.time('clear; echo $((6 * 7))-\r', '42-');
    return [time];
  };
  const echo = async (client) => {
    const times = [];
    for (let typed = 0; typed < 40; typed++) times.push(await delay(30).then(() => client.time('#', '#')));
    await client.time('\x15echo $((6 * 7))-\r', '42-');
    return times;
  };

  try {
    const commands = await startSessions();
    report.heading('Attaching from a terminal, with 1,000 lines of history, until the prompt shows');
    const { ours } = await compare(commands, 3 * rounds, async (_, time) => [time]);
    report.atMost('operator-terminal attach', ours, 'ms', 200);

    report.heading('Key to echo, at the PTY');
    noSlower(await compare(commands, rounds, echo));

    report.heading(`Ctrl-C after ${FLOOD_MS / 1000} s of yes, on a terminal that takes ${SLOW_BYTES_PER_MS} kB/s`);
    noSlower(await compare(commands, rounds, interrupt, { isSlow: true }));

    report.heading(`The same through SSH, on a link of ${SLOW_BYTES_PER_MS} kB/s`);
    const { ssh, port } = await startSshd();
    const login = ssh(await startSlowLink(port));
    noSlower(
      await compare({ tmux: [...login, ...commands.tmux], ours: [...login, ...commands.ours] }, rounds, interrupt),
    );
  } finally {
    await cleanUpSessions();
  }
}
