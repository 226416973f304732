import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { ErrorCodes, ParameterStructures } from 'vscode-jsonrpc/node';
import { addressOf, createDirectory, dial } from '../../../src/keeper/protocol/address';
import { createLink } from '../../../src/keeper/protocol/link';
import { type Greeting, MAX_MESSAGE_BYTES, MAX_PART_LENGTH, PROTOCOL_VERSION } from '../../../src/keeper/protocol/wire';
import { prove } from '../../../src/keeper/protocol/proof';
import { defaultStorage, keepersOf, openWindow, windowInfo } from '../../support/keepers';
import { describeSessions, GATE, inHome, onCleanUp, openGate, requestFor, script, until } from '../../support/sessions';

const address = () => addressOf(defaultStorage());
const frame = (body: string) => `Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`;
const request = (method: string, ...args: unknown[]) =>
  frame(JSON.stringify({ jsonrpc: '2.0', id: 99, method, params: [args] }));
const dropped = (socket: Socket, why: string) => until(() => socket.destroyed, `a drop for ${why}`);

/** A connection to this test's keeper on which anything can be said. */
async function connect() {
  const socket = (await dial(address()))!;
  onCleanUp(() => socket.destroy());
  const link = createLink(socket);
  link.listen();
  const call = (method: string, ...args: unknown[]) =>
    link.sendRequest<any>(method, ParameterStructures.byPosition, args);
  const join = async (secret = readFileSync(address().secretFile, 'utf8'), info: object = windowInfo()) => {
    const { challenge }: Greeting = await call('hello', 'abc');
    await call('join', prove(secret, 'window', challenge), info);
  };
  return { socket, link, call, join };
}

describeSessions('The protocol', () => {
  it('drops a connection that does not prove the secret, and tells it nothing', async () => {
    const shell = await (await openWindow()).prompt();
    const attempts: Record<string, (peer: Awaited<ReturnType<typeof connect>>) => Promise<unknown>> = {
      'a wrong secret': (peer) => peer.join('wrong'),
      'no join': (peer) => peer.call('text', shell.id),
      'an early shutDown': (peer) => peer.call('shutDown'),
      "the keeper's own proof": async ({ call }) => {
        const { proof } = await call('hello', (await call('hello', '')).challenge);
        await call('join', proof, windowInfo());
      },
    };
    for (const [why, attempt] of Object.entries(attempts)) {
      const peer = await connect();
      let heard = '';
      peer.socket.on('data', (data) => (heard += data));
      await assert.rejects(attempt(peer));
      await dropped(peer.socket, why);
      assert.ok(!heard.includes(shell.id));
    }
    await shell.run('echo $((6 * 7))', '42');
  });

  it('drops only the connection that sends a malformed or oversized message', async () => {
    const window = await openWindow();
    const shell = await window.prompt();
    const { spec, ...rest } = requestFor();
    const good = { ...spec, ...rest };
    const messages = {
      'no header': 'hello\r\n\r\n',
      'an endless header': 'a'.repeat(100_000),
      'a length that is no number': 'Content-Length: many\r\n\r\n',
      'a negative length': 'Content-Length: -5\r\n\r\n{"a":"bcdefg"}',
      'a huge length, only announced': `Content-Length: ${MAX_MESSAGE_BYTES + 1}\r\n\r\n`,
      'a huge message': request('rename', shell.id, 'a'.repeat(MAX_MESSAGE_BYTES)),
      'broken JSON': frame('{"jsonrpc":'),
      'JSON that is no message': frame('null'),
      'named parameters': frame(JSON.stringify({ jsonrpc: '2.0', id: 99, method: 'text', params: { id: shell.id } })),
      'input that is no text': request('write', shell.id, 5),
      'a null size': request('resize', shell.id, null),
      'a size with no rows': request('resize', shell.id, { columns: 80 }),
      'a size in words': request('resize', shell.id, { columns: 'wide', rows: 24 }),
      'a place with no label': request('place', shell.id, { column: 1 }),
      'a place in a column that is no number': request('place', shell.id, { column: {}, label: 'a' }),
      'an unknown signal': request('signal', shell.id, 'SIGSTOP'),
      'a close with no grace': request('close', shell.id),
      'half the options': request('configure', shell.id, { ...good.screen, theme: undefined }),
      'a negative history': request('configure', shell.id, { ...good.screen, scrollbackLines: -1 }),
      'an open with no launch': request('open', { ...good, launch: null }),
      'a negative time to keep': request('describe', windowInfo({ keepAliveMs: -1 })),
      'a nonsense installation': request('describe', { ...windowInfo(), installation: 5 }),
    };
    for (const [why, message] of Object.entries(messages)) {
      const { socket, join } = await connect();
      await join();
      socket.write(message);
      await dropped(socket, why);
    }
    await shell.run('echo $((6 * 7))', '42');
    assert.deepEqual([window.backend.list().length, shell.state.name, window.logged], [1, undefined, []]);
  });

  it('answers an unknown method with an error, and ignores unknown fields, arguments and notifications', async () => {
    const shell = await (await openWindow()).prompt();
    const { link, call, join } = await connect();
    await join(undefined, { ...windowInfo(), novelty: true });
    for (const method of ['novelty', 'constructor', 'hold']) {
      await assert.rejects(call(method, shell.id), { code: ErrorCodes.MethodNotFound });
    }
    await link.sendNotification('novelty', {});
    assert.match(await call('text', shell.id, 'novelty'), /ready>/);
    await call('place', shell.id, { label: 'a', novelty: 1 });
    assert.deepEqual((await call('inspect', shell.id)).placement, { label: 'a', novelty: 1 });
  });

  it('refuses a keeper of another version, and neither joins nor replaces it', async () => {
    createDirectory(address());
    writeFileSync(address().secretFile, 'secret');
    const asked: string[] = [];
    const server = createServer((socket) => {
      const link = createLink(socket);
      link.onRequest((method, parameters): Greeting => {
        asked.push(method);
        const proof = prove('secret', 'keeper', (parameters as string[][])[0][0]);
        return { protocol: PROTOCOL_VERSION + 1, pid: process.pid, proof, challenge: '' };
      });
      link.listen();
    });
    await new Promise<void>((resolve) => server.listen(address().socket, resolve));
    onCleanUp(() => server.close());
    await assert.rejects(openWindow(), /speaks protocol 3, and this version 2/);
    assert.deepEqual([asked, keepersOf(), existsSync(address().socket)], [['hello'], [], true]);
  });

  it('carries a character that straddles two parts of a long input', async () => {
    const text = `${'\x01'.repeat(MAX_PART_LENGTH - 1)}😀end`;
    const program = `stty raw -echo; echo set; head -c ${Buffer.byteLength(text)} >received`;
    const shell = await (await openWindow()).open(script(program));
    await shell.sees('set');
    await shell.write(text);
    await shell.exit();
    assert.ok(readFileSync(inHome('received'), 'utf8') === text);
  });
});

describeSessions('Raw output across the link', () => {
  const numbers = (count: number) => Array.from({ length: count }, (_, index) => `${index + 1}\r\n`).join('');

  /** A window that receives output, but does not say that it has taken any until `thaw` is called. */
  async function frozenListener() {
    const peer = await connect();
    const heard = { text: '', errors: [] as string[] };
    let thaw = (): void => undefined;
    const thawed = new Promise<void>((resolve) => (thaw = resolve));
    peer.link.onRequest('output', ({ data }) => {
      heard.text += data;
      return thawed;
    });
    peer.link.onNotification('error', ({ message }) => void heard.errors.push(message));
    await peer.join();
    await peer.call('wantOutput', true);
    return { ...peer, heard, thaw };
  }

  /** A flood that only a frozen window sees, once it has come to a halt. */
  async function haltedFlood() {
    const opener = await openWindow();
    const flood = await opener.open(script(`${GATE}; seq 400000; touch finished`));
    const frozen = await frozenListener();
    opener.backend.disconnect();
    openGate();

    let last = { length: 0, at: 0 };
    const hasHalted = () => {
      if (frozen.heard.text.length !== last.length) last = { length: frozen.heard.text.length, at: performance.now() };
      return last.length > 0 && performance.now() - last.at > 1000;
    };
    await until(hasHalted, 'the flood to halt');
    assert.ok(!existsSync(inHome('finished')) && last.length < 2_000_000, `${last.length} characters went through`);
    return { flood, frozen };
  }

  it('makes the program wait for the only window that sees it, and loses nothing', async () => {
    const { frozen } = await haltedFlood();
    frozen.thaw();
    const expected = numbers(400_000);
    await until(() => frozen.heard.text.length >= expected.length, 'the window to get all');
    assert.ok(frozen.heard.text === expected, 'The output differs');
  });

  for (const how of ['that window leaves', 'another window joins']) {
    it(`lets the program go on when ${how}`, async () => {
      const { frozen } = await haltedFlood();
      if (how === 'that window leaves') frozen.socket.destroy();
      else await openWindow();
      await until(() => existsSync(inHome('finished')), 'the program to finish');
    });
  }

  it('to a frozen window holds up nothing in a healthy one, and waits for it in a queue', async () => {
    const healthy = await openWindow();
    const idle = await healthy.prompt();
    const flood = await healthy.open(script(`${GATE}; exec seq 400000`));
    const frozen = await frozenListener();
    openGate();
    await flood.exit();
    const expected = numbers(400_000);
    assert.ok(flood.output === expected, 'The output differs');
    assert.equal(healthy.lengthAtExit.get(flood.id), expected.length);
    await until(() => frozen.heard.text.endsWith(expected), 'the frozen window to be sent all');
    await idle.run('echo $((6 * 7))', '42');
  });
});
