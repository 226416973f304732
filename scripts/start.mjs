// Builds the extension and opens an editor with it, in a profile of its own under .vscode-test/.

import { randomBytes } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { parseArgs } from 'node:util';
import { main, run, which } from './lib/commands.mjs';
import { findEditor } from './lib/editors.mjs';
import { root } from './lib/paths.mjs';
import { packVsix } from './lib/vsix.mjs';

/** In an editor's own terminal, these would hand the command to that editor, or start Electron as plain Node. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(VSCODE_|ELECTRON_|CODE_SERVER_)/.test(name)),
);

async function startWeb(editor, command, { profile, folder, port, open }) {
  const secret = randomBytes(24).toString('hex');
  const secretFile = join(profile, 'secret');
  const isCodeServer = editor.kind === 'code-server';
  // In a file, because arguments are visible to every user, and the environment to every shell.
  const contents = isCodeServer ? `auth: password\npassword: "${secret}"\n` : secret;
  writeFileSync(secretFile, contents, { mode: 0o600 });
  // These would take precedence over the file.
  for (const name of ['PASSWORD', 'HASHED_PASSWORD', 'PORT']) delete env[name];
  command.push(isCodeServer ? `--config=${secretFile}` : `--server-data-dir=${join(profile, 'server')}`);
  await run([...command, '--install-extension', await packVsix({ quiet: true }), '--force'], { env });

  const flags = isCodeServer
    ? [`--bind-addr=127.0.0.1:${port}`, '--disable-update-check']
    : ['--host=127.0.0.1', `--port=${port}`, `--connection-token-file=${secretFile}`];
  const stdio = ['ignore', 'pipe', 'inherit'];
  const server = run([...command, ...flags, '--disable-telemetry'], { env, stdio, buffer: false });
  createInterface({ input: server.stdout }).on('line', (line) => {
    const bound = /(?:listening on|available at) http:\/\/(?:127\.0\.0\.1|localhost):(\d+)/.exec(line)?.[1];
    if (/\berror\b/i.test(line)) console.error(line);
    if (!bound) return;
    const url = `http://127.0.0.1:${bound}/?folder=${encodeURIComponent(folder)}`;
    console.log(`\n${editor.label} is running. Ctrl-C stops it.\n`);
    console.log(isCodeServer ? `  ${url}\n  Password: ${secret}` : `  ${url}&tkn=${secret}`);
    console.log('\nTrust the folder when asked, then press F1 and run "Open Operator Terminal".');
    // An address with a token in it would show in the browser's arguments.
    if (open && isCodeServer) openInBrowser(url);
  });
  await server;
}

function openInBrowser(url) {
  const hasDisplay = process.env.DISPLAY || process.env.WAYLAND_DISPLAY;
  const opener = process.platform === 'darwin' ? which('open') : hasDisplay && which('xdg-open');
  if (opener) run([opener, url], { stdio: 'ignore', detached: true, reject: false }).unref();
}

await main(async () => {
  const options = { editor: { type: 'string' }, port: { type: 'string' }, 'no-open': { type: 'boolean' } };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const folder = positionals[0] ? resolve(process.env.INIT_CWD ?? '.', positionals[0]) : root;

  const { build } = await import('../esbuild.mjs');
  await build();
  const editor = await findEditor({ choice: values.editor });
  const profile = join(root, '.vscode-test', editor.kind);
  mkdirSync(profile, { recursive: true, mode: 0o700 });
  const directories = [`--user-data-dir=${join(profile, 'data')}`, `--extensions-dir=${join(profile, 'extensions')}`];
  const command = [...editor.command, ...directories];

  if (editor.kind === 'desktop') await run([...command, `--extensionDevelopmentPath=${root}`, folder], { env });
  else await startWeb(editor, command, { profile, folder, port: values.port ?? '0', open: !values['no-open'] });
});
