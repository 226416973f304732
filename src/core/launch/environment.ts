import * as v from 'valibot';

export type Environment = Record<string, string>;

/** Variables to set. `null` deletes one. */
export type Overrides = Record<string, string | null>;

export const environmentSchema = v.pipe(
  v.custom<unknown>((value) => !Array.isArray(value)),
  v.record(v.pipe(v.string(), v.regex(/^[^=\0]+$/)), v.nullable(v.pipe(v.string(), v.excludes('\0')))),
);

type Resolver = (name: string) => string | undefined;

interface EnvironmentOptions {
  /** The extension host's own environment. */
  base: NodeJS.ProcessEnv;
  /** The value of `terminal.integrated.env.<os>`, and then the profile's `env`. Their `${...}` are resolved. */
  overrides: Record<string, unknown>;
  /** What a built-in terminal got with those overrides, and so with other extensions' changes on top. */
  builtIn?: Environment;
  /** This session's own overrides, which come last and are taken as they are. */
  sessionOverrides?: Overrides;
  /** Resolves the inside of a `${...}`, such as `workspaceFolder` or `config:editor.tabSize`. */
  variables: Resolver;
  editorVersion: string;
  /** The display language, such as `en` or `zh-cn`. */
  language: string;
  detectLocale: 'auto' | 'off' | 'on';
  platform?: NodeJS.Platform;
}

/** Meant for the editor's own processes. With ELECTRON_RUN_AS_NODE, for one, every Electron app starts as Node. */
const EDITOR_ONLY = /^(?:(?:ELECTRON|VSCODE|GDK_PIXBUF|CODE_SERVER|CS)_.+|SNAP(?:_.*)?)$/;

/** What `code .` and forwarded ports need to find their way back to this window. */
const EDITOR_BUT_KEPT = new Set(['VSCODE_IPC_HOOK_CLI', 'VSCODE_PROXY_URI', 'VSCODE_PORTABLE']);

/** These describe the terminal that the editor was started from, not ours. */
const OUTER_TERMINAL = new Set(['TMUX', 'TMUX_PANE', 'STY', 'WINDOW', 'WINDOWID', 'TERMCAP', 'COLUMNS', 'LINES']);

/** On macOS the editor's launcher keeps these from Electron by prefixing them with VSCODE_. */
const RENAMED_ON_MACOS = ['NODE_OPTIONS', 'NODE_REPL_EXTERNAL_MODULE'];

/** The values of LANG that the built-in terminal's `auto` leaves alone. */
const MULTIBYTE_LOCALE = /\.(?:UTF-8|utf8|euc.+)$/;

/** The environment that a session's shell starts with. */
export function buildEnvironment(options: EnvironmentOptions): Environment {
  const { base, overrides, variables, editorVersion, language, detectLocale, platform = process.platform } = options;
  const inherited = new VariableTable(platform);
  const env = new VariableTable(platform);

  for (const [name, value] of Object.entries(base)) {
    inherited.set(name, value);
    if (isPassedOn(env.keyOf(name))) env.set(name, value);
  }
  if (platform === 'darwin') {
    for (const name of RENAMED_ON_MACOS) env.set(name, inherited.get(`VSCODE_${name}`) || undefined);
  }

  const resolve: Resolver = (name) =>
    name.startsWith('env:') ? (inherited.get(name.slice('env:'.length)) ?? '') : variables(name);
  for (const [name, value] of Object.entries(overrides)) {
    env.override(name, typeof value === 'string' ? substitute(value, resolve) : value);
  }
  for (const [name, value] of Object.entries(options.builtIn ?? {})) {
    // The built-in terminal inherits some of what we drop. A value that was not inherited was set on purpose.
    const key = env.keyOf(name);
    if (key.startsWith('VSCODE_') || isPassedOn(key) || value !== inherited.get(name)) env.set(name, value);
  }
  for (const [name, value] of Object.entries(options.sessionOverrides ?? {})) env.override(name, value);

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
  return EDITOR_BUT_KEPT.has(name) || !(EDITOR_ONLY.test(name) || OUTER_TERMINAL.has(name));
}

/** Replaces each `${name}`, and leaves it as written where `resolve` has no value. */
export function substitute(text: string, resolve: Resolver): string {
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

  /** As in the built-in terminal's settings, a value that is not text deletes the variable. */
  override(name: string, value: unknown): void {
    if (typeof value === 'string') this.set(name, value);
    else if (value !== undefined) this.entries.delete(this.keyOf(name));
  }

  toEnvironment(): Environment {
    return Object.fromEntries(this.entries.values());
  }
}
