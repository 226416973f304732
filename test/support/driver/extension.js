// The far end of test/support/driver.ts. A connection carries one function in and its result out.

const net = require('node:net');
const path = require('node:path');
const vscode = require('vscode');

async function evaluate({ source, arg, activate }) {
  try {
    const extension = vscode.extensions.getExtension('operator-terminal.operator-terminal');
    const api = activate ? await extension?.activate() : undefined;
    const callback = new Function('require', `return (${source});`)(require);
    return JSON.stringify({ value: await callback(vscode, api, arg) });
  } catch (error) {
    return JSON.stringify({ error: { message: error?.message ?? String(error), code: error?.code } });
  }
}

function serve(socket) {
  let request = '';
  socket.setEncoding('utf8');
  socket.on('data', (data) => (request += data));
  socket.on('end', async () => socket.end(await evaluate(JSON.parse(request))));
  socket.on('error', () => socket.destroy());
}

exports.activate = (context) => {
  const server = net.createServer({ allowHalfOpen: true }, serve);
  // Every window has its own extension host. This item, hidden by the harness, tells a page which is its own.
  const item = vscode.window.createStatusBarItem('host');
  item.text = String(process.pid);
  // The sandbox's root is private to the user, and so is the socket in it.
  server.listen(path.join(__dirname, '..', '..', `driver-${process.pid}.sock`), () => item.show());
  context.subscriptions.push(item, { dispose: () => server.close() });
};
