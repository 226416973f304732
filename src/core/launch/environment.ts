export type Environment = Record<string, string>;

interface EnvironmentOptions {
  /** The extension host's own environment. */
  base: NodeJS.ProcessEnv;
  /** The value of `terminal.integrated.env.<os>`. */
  overrides: Record<string, unknown>;
  /** Resolves the inside of a `${...}`, such as `workspaceFolder` or `config:editor.tabSize`. */
  variables: (name: string) => string | undefined;
  editorVersion: string;
  /** The display language, such as `en` or `zh-cn`. */
  language: string;
  detectLocale: 'auto' | 'off' | 'on';
  platform?: NodeJS.Platform;
}

/** Meant for the editor's own processes. With ELECTRON_RUN_AS_NODE, for one, every Electron app starts as Node. */
const EDITOR_ONLY = /^(?:(?:ELECTRON|VSCODE|GDK_PIXBUF|CODE_SERVER|CS)_.+|SNAP(?:_.*)?)$/;

/** What `code .` and forwarded ports need to find their way back to this window. */
const KEPT = new Set(['VSCODE_IPC_HOOK_CLI', 'VSCODE_PROXY_URI', 'VSCODE_PORTABLE']);

/** These describe the terminal that the editor was started from, not ours. */
const OUTER_TERMINAL = new Set(['TMUX', 'TMUX_PANE', 'STY', 'WINDOW', 'WINDOWID', 'TERMCAP', 'COLUMNS', 'LINES']);

/** On macOS the editor's launcher keeps these from Electron by prefixing them with VSCODE_. */
const SET_ASIDE_ON_MACOS = ['NODE_OPTIONS', 'NODE_REPL_EXTERNAL_MODULE'];

/** The values of LANG that the built-in terminal's `auto` leaves alone. */
const MULTIBYTE_LOCALE = /\.(?:UTF-8|utf8|euc.+)$/;

/** What the built-in terminal would get, as far as an extension can know it. */
export function buildEnvironment(options: EnvironmentOptions): Environment {
  const { base, overrides, variables, editorVersion, language, detectLocale, platform = process.platform } = options;
  const inherited = new VariableTable(platform);
  const env = new VariableTable(platform);

  for (const [name, value] of Object.entries(base)) {
    inherited.set(name, value);
    if (isPassedOn(env.keyOf(name))) env.set(name, value);
  }
  if (platform === 'darwin') {
    for (const name of SET_ASIDE_ON_MACOS) env.set(name, inherited.get(`VSCODE_${name}`) || undefined);
  }

  const resolve = (name: string): string | undefined =>
    name.startsWith('env:') ? (inherited.get(name.slice('env:'.length)) ?? '') : variables(name);
  for (const [name, value] of Object.entries(overrides)) {
    if (typeof value === 'string') env.set(name, substitute(value, resolve));
    else if (value !== undefined) env.delete(name);
  }

  // After the overrides, because the built-in terminal does not let its setting change these either.
  env.set('TERM', 'xterm-256color');
  env.set('COLORTERM', 'truecolor');
  env.set('TERM_PROGRAM', 'vscode');
  env.set('TERM_PROGRAM_VERSION', editorVersion);
  if (detectLocale === 'on' || (detectLocale === 'auto' && !MULTIBYTE_LOCALE.test(env.get('LANG') ?? ''))) {
    env.set('LANG', localeFor(language));
  }
  return env.toEnvironment();
}

function isPassedOn(name: string): boolean {
  return KEPT.has(name) || !(EDITOR_ONLY.test(name) || OUTER_TERMINAL.has(name));
}

function substitute(text: string, resolve: (name: string) => string | undefined): string {
  return text.replace(/\$\{([^{}]+)\}/g, (written, name: string) => {
    try {
      return resolve(name) ?? written;
    } catch {
      // A variable with no value just now, such as ${file} with no editor open, must not cost the user a shell.
      return written;
    }
  });
}

function localeFor(language: string): string {
  try {
    const locale = new Intl.Locale(language).maximize();
    if (locale.region) return `${locale.language}_${locale.region}.UTF-8`;
  } catch {
    // Not a language tag.
  }
  return 'en_US.UTF-8';
}

/** Variables by name. On Windows `Path` and `PATH` are one variable, which keeps its first spelling. */
class VariableTable {
  private readonly entries = new Map<string, [name: string, value: string]>();

  constructor(private readonly platform: NodeJS.Platform) {}

  keyOf(name: string): string {
    return this.platform === 'win32' ? name.toUpperCase() : name;
  }

  get(name: string): string | undefined {
    return this.entries.get(this.keyOf(name))?.[1];
  }

  /** Ignores what an environment cannot hold: node-pty would pass on "undefined", or cut the text at the NUL. */
  set(name: string, value: string | undefined): void {
    if (typeof value !== 'string' || value.includes('\0') || !/^[^=\0]+$/.test(name)) return;
    const key = this.keyOf(name);
    this.entries.set(key, [this.entries.get(key)?.[0] ?? name, value]);
  }

  delete(name: string): void {
    this.entries.delete(this.keyOf(name));
  }

  toEnvironment(): Environment {
    return Object.fromEntries(this.entries.values());
  }
}
