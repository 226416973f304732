import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { run, which } from './commands.mjs';
import { condaPrefix } from './conda.mjs';

const DRIVEN_BY_TESTS = [
  'bash',
  'zsh',
  'fish',
  'vim',
  'less',
  'htop',
  'tmux',
  'ssh',
  'sshd',
  'ssh-agent',
  'ssh-add',
  'ps',
  'lsof',
  'dash',
  'direnv',
  'unzip',
  'python3',
  'git',
  'make',
];

const sshClient = (name) => ({ ssh: name, 'ssh-agent': name, 'ssh-add': name });

/** `names` has the programs whose package is called something else. */
const PACKAGE_MANAGERS = [
  {
    program: 'apt-get',
    steps: (packages) => [['update'], ['install', '-y', '--no-install-recommends', ...packages]],
    names: {
      ...sshClient('openssh-client'),
      sshd: 'openssh-server',
      ps: 'procps',
      initdb: 'postgresql',
    },
  },
  {
    program: 'dnf',
    steps: (packages) => [['install', '-y', ...packages]],
    names: {
      ...sshClient('openssh-clients'),
      sshd: 'openssh-server',
      ps: 'procps-ng',
      vim: 'vim-enhanced',
      initdb: 'postgresql-server',
      'redis-server': 'redis',
    },
  },
  {
    program: 'brew',
    steps: (packages) => [['install', ...packages]],
    names: {
      ...sshClient('openssh'),
      sshd: 'openssh',
      chromium: 'google-chrome',
      initdb: 'postgresql',
      'redis-server': 'redis',
    },
    unprivileged: true,
  },
];

/** The shells and full-screen programs that tests run in a session. None of them is for Windows. */
export async function ensureTestPrograms() {
  if (process.platform === 'win32') return;
  // sshd is there, and on Debian only root has that directory on PATH.
  appendToPath('/usr/sbin');
  await ensurePrograms(DRIVEN_BY_TESTS);
  // macOS's own bash is 3.2, which is too old for shell integration.
  if (process.platform === 'darwin' && which('bash') === '/bin/bash') await install(['bash']);
  await ensureCondaProgram('starship');
  await ensureCondaProgram('pwsh', 'powershell');
}

/** Puts the servers of Redis and PostgreSQL on PATH, after installing them if need be. */
export async function ensureDatabases() {
  if (process.platform === 'win32') return;
  await ensurePrograms(['redis-server']);
  // Debian keeps them off PATH, in a directory for each major version.
  const versions = '/usr/lib/postgresql';
  const find = () => {
    const directories = existsSync(versions) ? readdirSync(versions).map((name) => join(versions, name, 'bin')) : [];
    return ['initdb', ...directories.map((directory) => join(directory, 'initdb'))].map(which).find(Boolean);
  };
  if (!find()) await install(['initdb']);
  if (!find()) throw new Error("PostgreSQL's initdb was not found. Put its directory on PATH.");
  appendToPath(dirname(find()));
}

/** Changes this process's PATH, and so the tests'. */
function appendToPath(directory) {
  if (!process.env.PATH.split(delimiter).includes(directory)) process.env.PATH += delimiter + directory;
}

/** Installs those of the programs that are not on PATH, with the system's package manager. */
export function ensurePrograms(programs) {
  return install(programs.filter((program) => !which(program)));
}

/** Puts a program that Debian lacks on PATH. */
export async function ensureCondaProgram(name, packageName = name) {
  if (which(name)) return;
  const prefix = await condaPrefix(packageName);
  if (prefix) appendToPath(join(prefix, 'bin'));
  else if (which('brew')) await run(['brew', 'install', packageName]);
  else throw new Error(`${name} is needed. Put it on PATH, or micromamba, which is then used to fetch it.`);
}

/** The path of a Chromium for Playwright to drive. */
export async function ensureChromium() {
  const named = process.env.OPERATOR_TERMINAL_CHROMIUM;
  if (named && !which(named)) throw new Error(`OPERATOR_TERMINAL_CHROMIUM is not an executable: ${named}`);
  if (named) return which(named);

  // The headless shell has no browser interface to start, which saves seconds for every editor. Debian packages it.
  const wanted = isDebian() && !process.env.OPERATOR_TERMINAL_HEADED ? 'chromium-headless-shell' : 'chromium';
  const applications = ['Chromium', 'Google Chrome'].map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`);
  const names = isDebian() ? [wanted] : ['google-chrome', 'chromium', 'chromium-browser', ...applications];
  const find = () => names.map(which).find(Boolean);
  if (!find()) await install([wanted]);
  if (!find()) throw new Error('Chromium was not found. Name it in OPERATOR_TERMINAL_CHROMIUM.');
  return find();
}

function isDebian() {
  return existsSync('/etc/os-release') && /^ID=debian$/m.test(readFileSync('/etc/os-release', 'utf8'));
}

/** Installs programs with the system's package manager, or says which command would. */
export async function install(programs) {
  if (programs.length === 0) return;
  const missing = `The tests need ${programs.join(', ')}.`;
  const manager = PACKAGE_MANAGERS.find(({ program }) => which(program));
  if (!manager) throw new Error(`${missing} Install them with your package manager.`);

  const packages = new Set(programs.map((program) => manager.names[program] ?? program));
  const sudo = manager.unprivileged || process.getuid() === 0 ? [] : ['sudo'];
  const commands = manager.steps([...packages]).map((step) => [...sudo, manager.program, ...step]);
  if (sudo.length > 0 && (await run(['sudo', '-n', 'true'], { stdio: 'ignore', reject: false })).failed) {
    throw new Error(`${missing} Run:\n\n  ${commands.map((command) => command.join(' ')).join(' && ')}\n`);
  }
  for (const command of commands) await run(command, { env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } });
}
