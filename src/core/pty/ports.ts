import { readdir, readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { errnoOf } from '../base/errors';
import { shareReads } from './process-table';
import { ProcSource } from './source-proc';
import { outputOf } from './tools';

/** The process that listens on a port. Both fields are missing if it is hidden from this user. */
export interface Listener {
  pid?: number;
  program?: string;
}

/** How a system's listening TCP sockets are read. No source opens a connection, and a failed read rejects. */
export interface PortSource {
  listeningPorts(pids: number[]): Promise<number[]>;
  listenerOn(port: number): Promise<Listener | undefined>;
  /** Where this is cheaper than `listenerOn`. */
  isListenedOn?(port: number): Promise<boolean>;
}

/** The least time between two reads of the system's sockets, however many runs ask. A caller waits this long at most. */
const REST_MS = 200;
/** On Linux, the longest that the list of listening sockets is reused for processes whose sockets are unchanged. */
const MAX_AGE_MS = 10_000;
/** A row of /proc/net/tcp in the state LISTEN, with its local port in hexadecimal and its inode. */
const LISTENING_ROW = /^ *\d+: \w+:(\w+) \S+ 0A(?: +\S+){5} +(\d+)/gm;
/** A TCP row of netstat with no remote port: the local port, and on Windows the pid. The state may be translated. */
const NETSTAT_ROW = /^ *tcp\d* +(?:\d+ +\d+ +)?\S+[.:](\d+) +\S+[.:][*0] +(?! |CLOSED)\D*?(\d*)\s*$/i;

/** Reads ports on Linux. */
export class ProcPorts implements PortSource {
  private readonly processes = new ProcSource();
  private readonly known = new Map<number, { sockets: string; changedAt: number; askedAt: number }>();
  private table = { ports: new Map<string, number>(), readAt: -Infinity };

  private readonly refresh = shareReads(async () => {
    const readAt = performance.now();
    this.table = { ports: await readListeningSockets(), readAt };
    for (const [pid, { askedAt }] of this.known) if (readAt - askedAt > MAX_AGE_MS) this.known.delete(pid);
  }, REST_MS);

  async listeningPorts(pids: number[]): Promise<number[]> {
    const sockets = pids.map((pid) => this.socketsOf(pid));
    if (pids.filter((pid, index) => this.needsRefresh(pid, sockets[index])).length > 0) await this.refresh();
    return sorted(sockets.flat().flatMap((socket) => this.table.ports.get(socket) ?? []));
  }

  async isListenedOn(port: number): Promise<boolean> {
    await this.refresh();
    return [...this.table.ports.values()].includes(port);
  }

  async listenerOn(port: number): Promise<Listener | undefined> {
    const ports = await readListeningSockets();
    if (![...ports.values()].includes(port)) return undefined;
    for (const pid of (await readdir('/proc')).map(Number).filter(Boolean)) {
      if (!this.socketsOf(pid).some((socket) => ports.get(socket) === port)) continue;
      const [program] = (await this.processes.readAround(pid)).get(pid)?.readArguments() ?? [];
      return { pid, program: program && basename(program.split(' ')[0]) };
    }
    return {};
  }

  private socketsOf(pid: number): string[] {
    return [...this.processes.openFiles(pid).values()].filter((file) => file.startsWith('socket:'));
  }

  /**
   * Reading /proc/net/tcp takes the kernel several milliseconds, so it is read when a process's sockets change. A socket
   * may begin to listen some time after it was made, so it is then read again at intervals that double.
   */
  private needsRefresh(pid: number, list: string[]): boolean {
    if (list.length === 0) return false;
    const now = performance.now();
    const sockets = list.join();
    const before = this.known.get(pid);
    const changedAt = before?.sockets === sockets ? before.changedAt : now;
    this.known.set(pid, { sockets, changedAt, askedAt: now });
    return now - this.table.readAt > Math.min(this.table.readAt - changedAt, MAX_AGE_MS);
  }
}

/** The port of each listening socket, by the socket's name in /proc/PID/fd. */
async function readListeningSockets(): Promise<Map<string, number>> {
  const tables = await Promise.all([
    readFile('/proc/net/tcp', 'latin1'),
    // A kernel without IPv6 has no such file.
    readFile('/proc/net/tcp6', 'latin1').catch((error) => (errnoOf(error) === 'ENOENT' ? '' : Promise.reject(error))),
  ]);
  const rows = [...tables.join('').matchAll(LISTENING_ROW)];
  return new Map(rows.map(([, port, inode]) => [`socket:[${inode}]`, parseInt(port, 16)]));
}

interface Socket extends Listener {
  port: number;
}

/** Reads ports on macOS, and on other Unix systems without /proc. */
export class LsofPorts implements PortSource {
  /** The pids that the next read is for. */
  private readonly asked = new Set<number>();
  private readonly read = shareReads(() => {
    const pids = [...this.asked];
    this.asked.clear();
    return lsof(['-iTCP', '-a', '-p', pids.join()]);
  }, REST_MS);

  async listeningPorts(pids: number[]): Promise<number[]> {
    for (const pid of pids) this.asked.add(pid);
    return pids.length > 0 ? portsOf(await this.read(), pids) : [];
  }

  async listenerOn(port: number): Promise<Listener | undefined> {
    const [socket] = await lsof([`-iTCP:${port}`]);
    if (socket) return { pid: socket.pid, program: socket.program };
    // Only netstat lists the sockets of other users. On some releases of macOS it lists none at all.
    return parseNetstat(await outputOf('netstat', ['-an'])).some((other) => other.port === port) ? {} : undefined;
  }
}

async function lsof(selection: string[]): Promise<Socket[]> {
  // The status 1 means that something in the selection has no match. The rest is still listed.
  const output = await outputOf('lsof', ['-nPw', '-Fpcn', ...selection, '-sTCP:LISTEN']).catch((error) =>
    error.code === 1 ? String(error.stdout) : Promise.reject(error),
  );
  // Each field is a line that starts with its letter: `p` for the pid, `c` for the program, `n` for an address.
  return output.split(/^p/m).flatMap((fields) => {
    const listener = { pid: parseInt(fields), program: /^c(.*)$/m.exec(fields)?.[1] };
    return [...fields.matchAll(/^n.*:(\d+)$/gm)].map(([, port]) => ({ ...listener, port: Number(port) }));
  });
}

/** Reads ports on Windows. */
class NetstatPorts implements PortSource {
  private readonly program = join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', 'netstat.exe');
  private readonly read = shareReads(async () => parseNetstat(await outputOf(this.program, ['-ano'])), REST_MS);

  async listeningPorts(pids: number[]): Promise<number[]> {
    return pids.length > 0 ? portsOf(await this.read(), pids) : [];
  }

  async listenerOn(port: number): Promise<Listener | undefined> {
    const socket = (await this.read()).find((socket) => socket.port === port);
    return socket && { pid: socket.pid };
  }
}

/** The listening TCP sockets in the output of `netstat -an` on Unix, or `netstat -ano` on Windows. */
export function parseNetstat(output: string): Socket[] {
  return output.split('\n').flatMap((line) => {
    const [, port, pid] = NETSTAT_ROW.exec(line) ?? [];
    return port ? { port: Number(port), pid: Number(pid) || undefined } : [];
  });
}

function portsOf(sockets: Socket[], pids: number[]): number[] {
  return sorted(sockets.filter(({ pid }) => pid && pids.includes(pid)).map(({ port }) => port));
}

function sorted(ports: number[]): number[] {
  return [...new Set(ports)].sort((a, b) => a - b);
}

const system: PortSource =
  process.platform === 'linux' ? new ProcPorts() : process.platform === 'win32' ? new NetstatPorts() : new LsofPorts();

/** The TCP ports, IPv4 and IPv6, on which these processes listen now, in ascending order. */
export function listeningPorts(pids: number[]): Promise<number[]> {
  return system.listeningPorts(pids);
}

export async function isListenedOn(port: number): Promise<boolean> {
  return system.isListenedOn?.(port) ?? (await system.listenerOn(port)) !== undefined;
}

/** Who listens on a TCP port, at any address. Undefined if nobody does. */
export function listenerOn(port: number): Promise<Listener | undefined> {
  return system.listenerOn(port);
}
