import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Server } from 'node:net';
import { createInterface } from 'node:readline';
import { LsofPorts, parseNetstat, type PortSource, ProcPorts } from '../../../src/core/pty/ports';
import { findTool } from '../../support/shells';
import { waitFor } from '../../support/until';

const SOURCES: Record<string, () => PortSource> = {
  ...(process.platform === 'linux' && { '/proc': () => new ProcPorts() }),
  ...(process.platform !== 'win32' && { lsof: () => new LsofPorts() }),
};

/** Makes a bound TCP socket and a UDP one, and listens on the first only after a line of input. */
const LATE_LISTENER = `
  use Socket; $| = 1;
  my $any = sockaddr_in(0, INADDR_LOOPBACK);
  socket(T, PF_INET, SOCK_STREAM, 0); bind(T, $any);
  socket(U, PF_INET, SOCK_DGRAM, 0); bind(U, $any);
  print((sockaddr_in(getsockname(T)))[0], "\\n");
  <STDIN>; listen(T, 1); <STDIN>;`;

for (const [name, makeSource] of Object.entries(SOURCES)) {
  describe(`Listening ports, read with ${name}`, () => {
    const cleanups: (() => unknown)[] = [];
    afterEach(() => cleanups.splice(0).forEach((cleanup) => cleanup()));

    async function listen(host: string): Promise<{ server: Server; port: number }> {
      const server = createServer().listen(0, host);
      cleanups.push(() => server.close());
      await once(server, 'listening');
      return { server, port: (server.address() as AddressInfo).port };
    }

    it('are those of now, IPv4 and IPv6, and no connection is opened to learn them', async () => {
      const source = makeSource();
      const before = await makeSource().listeningPorts([process.pid]);
      const added = async () => (await source.listeningPorts([process.pid])).filter((port) => !before.includes(port));
      const [four, six] = [await listen('127.0.0.1'), await listen('::1')];
      let connections = 0;
      for (const { server } of [four, six]) server.on('connection', () => connections++);
      const client = connect(four.port, '127.0.0.1');
      cleanups.push(() => client.destroy());
      await once(four.server, 'connection');

      assert.deepEqual(
        await added(),
        [four.port, six.port].sort((a, b) => a - b),
      );
      assert.equal((await source.listenerOn(six.port))?.pid, process.pid);
      four.server.close();
      assert.deepEqual(await added(), [six.port]);
      assert.equal(await source.listenerOn(four.port), undefined);
      assert.equal(connections, 1);
    });

    it('include a socket only once it listens, and only for its own process', async () => {
      const source = makeSource();
      const child = spawn(findTool('perl'), ['-e', LATE_LISTENER]);
      cleanups.push(() => child.stdin.end());
      const port = Number(await once(createInterface(child.stdout), 'line'));
      assert.deepEqual(await source.listeningPorts([child.pid!]), []);
      assert.equal(await source.listenerOn(port), undefined);

      child.stdin.write('\n');
      const [theirs, ours] = await waitFor(async () => {
        const both = await Promise.all([source.listeningPorts([child.pid!]), source.listeningPorts([process.pid])]);
        return both[0].length > 0 && both;
      }, 'the port');
      assert.deepEqual(theirs, [port]);
      assert.ok(!ours.includes(port));
      const listener = await source.listenerOn(port);
      assert.equal(listener?.pid, child.pid);
      assert.match(listener!.program!, /^perl/);

      child.stdin.end();
      await once(child, 'exit');
      assert.deepEqual(await makeSource().listeningPorts([child.pid!]), []);
      assert.deepEqual(await source.listeningPorts([]), []);
    });
  });
}

describe("netstat's listening sockets", () => {
  it('are read in the layout of macOS', () => {
    const output = `Proto Recv-Q Send-Q  Local Address          Foreign Address        (state)
tcp4       0      0  127.0.0.1.5432         127.0.0.1.50123        ESTABLISHED
tcp46      0      0  *.3000                 *.*                    LISTEN
tcp6       0      0  ::1.5432               *.*                    LISTEN
tcp4       0      0  *.4000                 *.*                    CLOSED
udp4       0      0  *.5353                 *.*`;
    assert.deepEqual(
      parseNetstat(output).map(({ port }) => port),
      [3000, 5432],
    );
  });

  it('are read in the layout of Windows, in any language', () => {
    const output = [
      '  TCP    0.0.0.0:3000           0.0.0.0:0              LISTENING       812',
      '  TCP    [::1]:5432             [::]:0                 ABHÖREN         4410',
      '  TCP    127.0.0.1:50123        127.0.0.1:3000         ESTABLISHED     90',
      '  UDP    0.0.0.0:5353           *:*                                    77',
    ];
    assert.deepEqual(parseNetstat(output.join('\r\n')), [
      { port: 3000, pid: 812 },
      { port: 5432, pid: 4410 },
    ]);
  });
});
