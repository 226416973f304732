import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { waitFor } from '../support/until';
import {
  AS_DEFAULT,
  execute,
  extensionFiles,
  newSession,
  PROMPT,
  sessions,
  until,
  useEditor,
} from '../support/workbench';

const HELPER = 'Operator Terminal (environment)';
const ACTIVATE = 'python.terminal.activateEnvironment';
const ACTIVATION_TYPE = 'python-envs.terminal.autoActivationType';
const STAND_IN_SETTINGS = {
  'ms-python.python': { [ACTIVATE]: { type: 'boolean', default: true, scope: 'resource' } },
  'ms-python.vscode-python-envs': { [ACTIVATION_TYPE]: { type: 'string', default: 'command', scope: 'machine' } },
};

/** An extension that puts its context and its exports on `globalThis.standIns`, for a test to fill. */
function standIn(id: string): Record<string, string> {
  const source = `exports.activate = (context) => {
    const api = {};
    (globalThis.standIns ??= {})['${id.split('.')[1]}'] = { context, api };
    return api;
  };`;
  const files = extensionFiles(id, source, []);
  const manifest = Object.keys(files).find((name) => name.endsWith('package.json'));
  const contributes = { configuration: { properties: STAND_IN_SETTINGS[id] ?? {} } };
  return { ...files, [manifest]: JSON.stringify({ ...JSON.parse(files[manifest]), contributes }) };
}

describe("other extensions' environment", () => {
  let editor;
  const standIns = ['test.other', 'ms-python.python', 'ms-python.vscode-python-envs'];
  const files = {
    ...Object.assign({}, ...standIns.map(standIn)),
    'alpha/stop.js': 'debugger;\nconsole.log("resumed");\n',
    'alpha/.venv/pyvenv.cfg': '',
    'alpha/api/.venv/pyvenv.cfg': '',
    'beta/env/pyvenv.cfg': '',
  };
  const homeFiles = {
    '.bashrc': `PS1='${PROMPT}'; export LATE=rc PATH="/rc:$PATH"\n`,
    '.zshrc': `PROMPT='${PROMPT}'\n`,
  };
  // The editor keeps this from the extension host.
  const env = { DEBUG: 'nothing' };
  const userSettings = {
    // Opening a file as JavaScript would start the TypeScript server.
    'files.associations': { '*.js': 'plaintext' },
    'terminal.integrated.env.linux': { WHERE: '${workspaceFolderBasename}' },
    'terminal.integrated.env.osx': { WHERE: '${workspaceFolderBasename}' },
  };
  useEditor({ folders: ['alpha', 'beta'], files, homeFiles, env, userSettings }, (started) => (editor = started));

  before(() =>
    editor.inHost(async (vscode, _, ids) => {
      for (const id of [...ids, 'vscode.git']) await vscode.extensions.getExtension(id).activate();
      globalThis.collection = globalThis.standIns.other.context.environmentVariableCollection;
      vscode.window.onDidOpenTerminal((terminal) => globalThis.opened?.push(terminal.creationOptions.name));
      vscode.window.onDidChangeActiveTerminal((terminal) => globalThis.activated?.push(terminal?.creationOptions.name));
    }, standIns),
  );
  beforeEach(() =>
    editor.inHost(() => void (globalThis.collection.clear(), (globalThis.opened = []), (globalThis.activated = []))),
  );

  /** `run` runs a command line in the terminal whose environment is wanted. */
  async function environmentOf(run: (line: string) => Promise<unknown>) {
    const file = join(editor.sandbox.root, 'saved');
    rmSync(`${file}.done`, { force: true });
    await run(`env -0 > ${file}; touch ${file}.done`);
    await waitFor(() => existsSync(`${file}.done`), 'the environment to be saved');
    const entries = readFileSync(file, 'utf8').split('\0').filter(Boolean);
    return Object.fromEntries(entries.map((entry) => entry.split(/=(.*)/s)));
  }

  async function ours(folder = 'alpha', subdirectory = '') {
    const open = (vscode, api, { path, command }) => api.open({ directory: vscode.Uri.file(path), command });
    let session;
    const env = await environmentOf(async (command) => {
      session = await editor.inHost(open, { path: join(editor.folder(folder), subdirectory), command });
    });
    await editor.inHost((_, api, id) => api.close(id), session.id);
    return env;
  }

  function builtIn(folder: string) {
    const open = (vscode, _, { path, line }) =>
      vscode.window.createTerminal({ cwd: vscode.Uri.file(path) }).sendText(line);
    return environmentOf((line) => editor.inHost(open, { path: editor.folder(folder), line }));
  }

  const helpersOpened = () =>
    editor.inHost((_, __, name) => globalThis.opened.filter((n) => n === name).length, HELPER);

  it('is the built-in terminal’s, in each folder and after the start-up files [all editors]', async () => {
    await editor.inHost((vscode) => {
      const { collection } = globalThis;
      const late = { applyAtProcessCreation: false, applyAtShellIntegration: true };
      collection.replace('EVERYWHERE', 'a=b\n"c" ${workspaceFolderBasename}');
      collection.prepend('PATH', '/early:');
      collection.append('LATE', ':late', late);
      const beta = collection.getScoped({ workspaceFolder: vscode.workspace.workspaceFolders[1] });
      beta.replace('ONLY_BETA', 'yes');
      beta.prepend('PATH', '/late:', late);
    });
    const alpha = await ours('alpha');
    assert.deepEqual([alpha.EVERYWHERE, alpha.LATE, alpha.ONLY_BETA], ['a=b\n"c" alpha', 'rc:late', undefined]);
    assert.match(alpha.PATH, /^\/rc:\/early:/);
    assert.match(alpha.GIT_ASKPASS, /askpass/);

    // A remote 1.96 takes the collections of the active file's folder. That must neither reach the settings nor stick.
    assert.equal((await ours('beta')).WHERE, 'beta');
    await editor.inHost(
      async (vscode, _, path) => void (await vscode.window.showTextDocument(vscode.Uri.file(path))),
      join(editor.folder('beta'), 'env/pyvenv.cfg'),
    );
    const [beta, theirs] = [await ours('beta'), await builtIn('beta')];
    assert.deepEqual([beta.ONLY_BETA, theirs.ONLY_BETA], ['yes', 'yes']);
    assert.match(beta.PATH, /^\/late:\/rc:/);
    const documented = readFileSync('docs/shell.md', 'utf8').split('### Differences')[1].split('\n## ')[0];
    const differing = Object.keys({ ...theirs, ...beta }).filter((name) => theirs[name] !== beta[name]);
    const undocumented = differing.filter((name) => !documented.includes(`\`${name}\``));
    assert.deepEqual(
      undocumented.map((name) => [name, theirs[name], beta[name]]),
      [],
    );
  });

  it('is read again only after a change, by a helper that is never seen and is gone at once [all editors]', async () => {
    const open = (value?: string) =>
      editor.inHost(async (vscode, api, value) => {
        if (value) globalThis.collection.replace('CHANGING', value);
        const { id } = await api.open({ folder: vscode.workspace.workspaceFolders[0].uri });
        const terminals = vscode.window.terminals.length;
        await api.write(id, 'echo "value $CHANGING."\r');
        return { id, terminals };
      }, value);
    const valueIn = ({ id }, value) =>
      until(() => editor.inHost((_, api, id) => api.replay(id), id), RegExp(`value ${value}\\.`));

    await execute(editor, 'workbench.action.closePanel');
    // The change before each test may have been read ahead by now, or not. After an open, it has been read.
    await open();
    const before = await helpersOpened();
    const first = await open('one');
    const second = await open();
    assert.equal(await helpersOpened(), before + 1);
    const third = await open('two');
    assert.equal(await helpersOpened(), before + 2);
    await Promise.all([valueIn(first, 'one'), valueIn(second, 'one'), valueIn(third, 'two')]);
    assert.deepEqual([first.terminals, third.terminals], [0, 0]);
    assert.deepEqual(await editor.inHost(() => globalThis.activated), []);
    assert.equal(await editor.page.locator('.terminal-wrapper:visible').count(), 0);
    assert.deepEqual(
      readdirSync(editor.sandbox.env.TMPDIR).filter((name) => name.includes('-env-')),
      [],
    );
  });

  it('is read ahead after a change, so that the next session need not wait', async () => {
    await ours('alpha');
    const before = await helpersOpened();
    await editor.inHost(() => globalThis.collection.replace('CHANGING', 'ahead'));
    await until(helpersOpened, before + 1);
    assert.equal((await ours('alpha')).CHANGING, 'ahead');
    assert.equal(await helpersOpened(), before + 1);
  });

  it('gives one tab when the editor asks the default profile for it [all editors]', async () => {
    await editor.updateSettings(AS_DEFAULT);
    try {
      await editor.inHost(async (vscode, _, path) => {
        globalThis.collection.replace('CHANGING', 'by profile');
        await vscode.window.showTextDocument(vscode.Uri.file(path));
      }, `${editor.folder()}/stop.js`);
      await execute(editor, 'workbench.action.terminal.toggleTerminal');
      await editor.waitForText(PROMPT.trim());
      await editor.terminal.waitForFocus();
      assert.equal(await editor.inHost((vscode) => vscode.window.terminals.length), 1);
      assert.equal((await environmentOf((line) => editor.run(line))).CHANGING, 'by profile');
      assert.equal((await sessions(editor)).length, 1);
      assert.ok(!(await editor.inHost(() => globalThis.activated)).includes(HELPER));
    } finally {
      await editor.updateSettings(Object.fromEntries(Object.keys(AS_DEFAULT).map((name) => [name, undefined])));
    }
  });

  it('is done without when another extension closes the helper', async () => {
    // Otherwise the helper that is closed might be one that is reading ahead.
    await ours();
    await editor.inHost((vscode, _, name) => {
      // Closes it, and takes away the directory that it may already be writing to.
      const listener = vscode.window.onDidOpenTerminal((terminal) => {
        if (terminal.name !== name) return;
        listener.dispose();
        const report = terminal.creationOptions.env.OPERATOR_TERMINAL_REPORT;
        require('node:fs').rmSync(require('node:path').dirname(report), { recursive: true, maxRetries: 5 });
        terminal.dispose();
      });
      globalThis.collection.replace('CHANGING', 'lost');
    }, HELPER);
    const env = await ours();
    assert.deepEqual([env.CHANGING, env.TERM_PROGRAM], [undefined, 'vscode']);
  });

  it('lets the JavaScript debugger attach by itself [all editors]', async () => {
    await editor.updateSettings({ 'debug.javascript.autoAttachFilter': 'always' });
    try {
      // The debugger takes a moment to fill its collection.
      const isSetUp = async () => 'VSCODE_INSPECTOR_OPTIONS' in (await ours());
      await waitFor(isSetUp, 'the debugger to set its variables', { timeoutMs: 40_000 });
      await newSession(editor, 'alpha');
      await editor.run(`'${process.execPath}' stop.js`);
      await editor.waitForText('Debugger attached');
      await until(() => editor.inHost((vscode) => vscode.debug.activeStackItem?.frameId !== undefined), true);
      await editor.screenshot('auto-attach');
      await execute(editor, 'workbench.action.debug.continue');
      await editor.waitForText('resumed');
    } finally {
      await editor.updateSettings({ 'debug.javascript.autoAttachFilter': undefined });
      await execute(editor, 'workbench.action.closeAllEditors');
    }
  });

  it('starts in the venv that a stand-in for either Python extension has selected', async () => {
    const [first, second] = [join(editor.folder('alpha'), '.venv'), join(editor.folder('beta'), 'env')];
    await editor.inHost((_, __, second) => {
      const { standIns } = globalThis;
      standIns['vscode-python-envs'].api.getEnvironment = async (uri) =>
        uri.path.includes('/alpha') ? { sysPrefix: `${uri.fsPath}/.venv` } : undefined;
      standIns.python.api.environments = { getActiveEnvironmentPath: () => ({ path: `${second}/bin/python` }) };
    }, second);
    try {
      for (const [folder, venv] of [
        ['alpha', first],
        ['beta', second],
      ]) {
        const env = await ours(folder);
        assert.equal(env.VIRTUAL_ENV, venv);
        assert.ok(env.PATH.startsWith(`${venv}/bin:/rc:`), env.PATH);
      }
      assert.equal((await ours('alpha', 'api')).VIRTUAL_ENV, join(editor.folder('alpha'), 'api/.venv'));
      for (const [activate, type, venv] of [
        [false, undefined, undefined],
        [false, 'command', first],
        [true, 'off', undefined],
      ]) {
        await editor.updateSettings({ [ACTIVATE]: activate, [ACTIVATION_TYPE]: type });
        assert.equal((await ours()).VIRTUAL_ENV, venv, `${activate} and ${type}`);
      }
    } finally {
      await editor.updateSettings({ [ACTIVATE]: undefined, [ACTIVATION_TYPE]: undefined });
      await editor.inHost(() => {
        delete globalThis.standIns.python.api.environments;
        globalThis.standIns['vscode-python-envs'].api.getEnvironment = () => new Promise(() => undefined);
      });
    }
    // Nor does an extension that never answers cost the shell.
    assert.equal((await ours()).VIRTUAL_ENV, undefined);
    await editor.inHost(() => void delete globalThis.standIns['vscode-python-envs'].api.getEnvironment);
  });

  it('is joined by that of a profile, which New with Profile offers if its shell exists', async () => {
    const profiles = {
      work: {
        path: ['/no/zsh', 'zsh'],
        args: ['-l'],
        env: { ROLE: 'work in ${workspaceFolderBasename}', PATH: '/bin:/usr/bin' },
      },
      broken: { path: '/no/zsh' },
    };
    const name = `terminal.integrated.profiles.${process.platform === 'darwin' ? 'osx' : 'linux'}`;
    await editor.updateSettings({ [name]: profiles });
    await editor.inHost(async (vscode, _, path) => {
      globalThis.collection.append('ROLE', ' with a collection');
      await vscode.window.showTextDocument(vscode.Uri.file(path));
    }, `${editor.folder()}/stop.js`);

    await execute(editor, 'operatorTerminal.newWithProfile');
    const labels = async () => (await editor.pickItems()).map(({ label }) => label);
    await until(labels, /work/);
    assert.ok((await labels()).includes('bash') && !(await labels()).includes('broken'));
    await editor.screenshot('profiles');
    await editor.pick('work');
    await editor.waitForText(PROMPT.trim());
    await editor.run('[[ -o login ]] && echo "zsh $ZSH_VERSION, $ROLE"');
    await editor.waitForText(/^zsh [\d.]+, work in alpha with a collection$/m);

    const failureOf = (profile) =>
      editor.inHost(
        (vscode, _, profile) =>
          vscode.commands.executeCommand('operatorTerminal.newWithProfile', profile).then(
            () => undefined,
            () => undefined,
          ),
        profile,
      );
    await failureOf('broken');
    await editor.waitForNotification(/profile "broken" was not found or cannot be run: \/no\/zsh/);
    await failureOf('absent');
    await editor.waitForNotification(/no profile "absent" in terminal\.integrated\.profiles/);
    assert.equal((await sessions(editor)).length, 1);
  });
});
