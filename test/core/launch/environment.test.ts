import assert from 'node:assert/strict';
import { buildEnvironment, type Environment } from '../../../src/core/launch/environment';

type Options = Parameters<typeof buildEnvironment>[0];

const FIXED = {
  TERM: 'xterm-256color',
  COLORTERM: 'truecolor',
  TERM_PROGRAM: 'vscode',
  TERM_PROGRAM_VERSION: '1.96.0',
};

function build(options: Partial<Options>): Environment {
  return buildEnvironment({
    base: {},
    overrides: {},
    variables: () => undefined,
    editorVersion: '1.96.0',
    language: 'en',
    detectLocale: 'off',
    platform: 'linux',
    ...options,
  });
}

function named(names: string): Environment {
  return Object.fromEntries(names.split(/\s+/).map((name) => [name, 'value']));
}

describe("the shell's environment", () => {
  it('describes our terminal, whatever was inherited or set', () => {
    assert.deepEqual(build({ base: { TERM: 'dumb', TERM_PROGRAM: 'tmux' }, overrides: { COLORTERM: null } }), FIXED);
  });

  it("drops the editor's own variables, and those of the terminal that it was started from", () => {
    const base = named(`ELECTRON_RUN_AS_NODE VSCODE_NLS_CONFIG VSCODE_ESM_ENTRYPOINT VSCODE_SHELL_INTEGRATION SNAP
      SNAP_NAME GDK_PIXBUF_MODULE_FILE CODE_SERVER_PARENT_PID CS_DISABLE_PROXY TMUX TMUX_PANE STY COLUMNS LINES`);
    assert.deepEqual(build({ base }), FIXED);
  });

  it('keeps what `code .` needs, and names that only look like those it drops', () => {
    const base = named(`PATH BROWSER VSCODE_IPC_HOOK_CLI VSCODE_PROXY_URI VSCODE_PORTABLE SNAPSHOT CSV TMUX_TMPDIR
      vscode_mine __proto__`);
    assert.deepEqual(build({ base }), { ...base, ...FIXED });
  });

  it('brings back the NODE_OPTIONS that macOS set aside', () => {
    const base = { VSCODE_NODE_OPTIONS: '--trace-warnings' };
    assert.deepEqual(build({ base, platform: 'darwin' }), { NODE_OPTIONS: '--trace-warnings', ...FIXED });
    assert.deepEqual(build({ base }), FIXED);
  });

  it('applies terminal.integrated.env, where null deletes', () => {
    const base = Object.freeze(named('CHANGED DELETED WRONG_TYPE KEPT'));
    const overrides = { CHANGED: '', DELETED: null, WRONG_TYPE: 7, KEPT: undefined, ELECTRON_MINE: '1' };
    assert.deepEqual(build({ base, overrides }), { CHANGED: '', KEPT: 'value', ELECTRON_MINE: '1', ...FIXED });
  });

  it('resolves ${...} once, from what was inherited, and leaves what it does not know', () => {
    const variables = (name: string) => {
      if (name === 'file') throw new Error('No editor is open.');
      return new Map([
        ['workspaceFolder', '/a $& ${env:PATH}'],
        ['config:x.y', ''],
      ]).get(name);
    };
    const overrides = {
      PATH: '${workspaceFolder}/bin:${env:PATH}',
      BEFORE: '${env:PATH}',
      EMPTY: '${env:UNSET}${env:constructor}${config:x.y}',
      UNKNOWN: '${other} ${file} ${} $PATH ${open',
    };
    assert.deepEqual(build({ base: { PATH: '/bin' }, overrides, variables }), {
      PATH: '/a $& ${env:PATH}/bin:/bin',
      BEFORE: '/bin',
      EMPTY: '',
      UNKNOWN: overrides.UNKNOWN,
      ...FIXED,
    });
  });

  it("takes what a built-in terminal got over the settings, and the session's own values over both, as they are", () => {
    const base = { PATH: '/bin', TMUX: 'outer', CS_X: 'outer', HOST_ONLY: '1', VSCODE_GIT_IPC_HANDLE: 'socket' };
    const builtIn = { PATH: '/x:/set', TMUX: 'outer', CS_X: 'set', VSCODE_GIT_IPC_HANDLE: 'socket', A: '1', B: '1' };
    const sessionOverrides = { A: null, B: '${env:PATH}' };
    assert.deepEqual(build({ base, overrides: { PATH: '/set' }, builtIn, sessionOverrides }), {
      PATH: '/x:/set',
      CS_X: 'set',
      HOST_ONLY: '1',
      VSCODE_GIT_IPC_HANDLE: 'socket',
      B: '${env:PATH}',
      ...FIXED,
    });
  });

  it('holds no undefined value, no NUL and no impossible name', () => {
    const overrides = { KEPT: 'a\0b', RESOLVED: '${nul}', 'A\0': '1', 'A=B': '1', '': '1' };
    const env = build({ base: { UNSET: undefined, KEPT: 'old' }, overrides, variables: () => '\0' });
    assert.deepEqual(env, { KEPT: 'old', ...FIXED });
  });

  it('ignores the case of names on Windows, and only there', () => {
    const base = { Path: 'C:\\bin', Temp: 'C:\\t', Electron_Run_As_Node: '1' };
    const overrides = { PATH: '${env:path};D:\\bin', TEMP: null };
    assert.deepEqual(build({ base, overrides, platform: 'win32' }), { Path: 'C:\\bin;D:\\bin', ...FIXED });
    assert.deepEqual(build({ base, overrides }), { ...base, PATH: ';D:\\bin', ...FIXED });
  });

  it('sets LANG as terminal.integrated.detectLocale says', () => {
    const lang = (detectLocale: Options['detectLocale'], LANG?: string) => build({ base: { LANG }, detectLocale }).LANG;
    for (const poor of [undefined, '', 'C', 'de_DE.ISO-8859-1']) assert.equal(lang('auto', poor), 'en_US.UTF-8');
    for (const good of ['C.UTF-8', 'de_DE.utf8', 'ja_JP.eucJP']) assert.equal(lang('auto', good), good);
    assert.equal(lang('on', 'de_DE.UTF-8'), 'en_US.UTF-8');
    assert.equal(lang('off'), undefined);
  });

  it('makes that LANG from the display language', () => {
    const locales = { 'zh-cn': 'zh_CN', 'zh-tw': 'zh_TW', 'pt-br': 'pt_BR', ja: 'ja_JP', cs: 'cs_CZ', '': 'en_US' };
    for (const [language, locale] of Object.entries({ ...locales, 'qps-ploc': 'en_US' })) {
      assert.equal(build({ language, detectLocale: 'on' }).LANG, `${locale}.UTF-8`);
    }
  });
});
