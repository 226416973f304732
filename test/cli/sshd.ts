import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { inHome, onCleanUp, until } from '../support/sessions';
import { findTool } from '../support/shells';
import { environment } from './support';

/** A real sshd on loopback, which lets in only this user, with a key of its own, and gives it the test's HOME. */
export async function startSshd() {
  const file = (name: string) => inHome(`ssh/${name}`);
  mkdirSync(file(''), { mode: 0o700 });
  for (const key of ['host', 'user']) execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', file(key)]);
  // Debian's service makes this directory, and root's sshd does not start without it.
  if (process.platform === 'linux' && process.getuid!() === 0) mkdirSync('/run/sshd', { recursive: true });

  const probe = createServer();
  await once(probe.listen(0, '127.0.0.1'), 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');

  const { HOME, LANG } = environment();
  const settings = [
    ...[`ListenAddress 127.0.0.1:${port}`, `HostKey ${file('host')}`, `AuthorizedKeysFile ${file('user.pub')}`],
    ...['PidFile none', 'StrictModes no', 'UsePAM no', 'AuthenticationMethods publickey', 'PermitUserRC no'],
    `SetEnv HOME=${HOME} LANG=${LANG}`,
  ];
  writeFileSync(file('sshd_config'), settings.join('\n'));
  writeFileSync(file('known_hosts'), `test ${readFileSync(file('host.pub'), 'utf8')}`);
  const options = [`IdentityFile ${file('user')}`, `UserKnownHostsFile ${file('known_hosts')}`, 'HostKeyAlias test'];
  writeFileSync(file('config'), [...options, 'IdentityAgent none', 'BatchMode yes', 'LogLevel ERROR'].join('\n'));

  const sshd = spawn(findTool('sshd'), ['-D', '-e', '-f', file('sshd_config')], {
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  onCleanUp(() => sshd.kill());
  let logged = '';
  sshd.stderr.on('data', (data) => (logged += data));
  await until(
    () => logged.includes('Server listening'),
    'sshd to listen',
    () => logged,
  );
  /** `via` is a port that leads to the server. */
  return { port, ssh: (via = port) => ['ssh', '-t', '-F', file('config'), '-p', String(via), '127.0.0.1'] };
}
