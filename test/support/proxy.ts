import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

/** A network on loopback between the browser and the editor's server, which a test can cut. */
export async function startProxy(target: string) {
  const sockets = new Set<Socket>();
  const browserSides = new Set<Socket>();
  let isCut = false;
  const server = createServer((browser) => {
    browser.on('error', () => undefined);
    if (isCut) return void browser.destroy();
    const editor = connect(Number(new URL(target).port), '127.0.0.1').on('error', () => undefined);
    for (const socket of [browser, editor]) sockets.add(socket.setNoDelay());
    browserSides.add(browser);
    browser.pipe(editor).pipe(browser);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    /** Open connections carry nothing more, and neither end is told. */
    cut() {
      isCut = true;
      for (const socket of sockets) socket.unpipe();
    },
    /** New connections work again. The browser learns that its old ones are dead, and the server never does. */
    restore() {
      for (const socket of browserSides) socket.destroy();
      isCut = false;
    },
    dispose() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
