import { execFileSync } from 'node:child_process';

/** Runs npm, with no compiler for it to use. */
export function npm(cwd: string, ...args: string[]): void {
  // The outer npm's variables describe this checkout. Its configuration, a registry for one, still applies.
  const inherited = Object.entries(process.env).filter(([name]) => !/^npm_(package_|config_\w*prefix)/.test(name));
  const env = { ...Object.fromEntries(inherited), npm_config_prefer_offline: 'true', CXX: 'false', CC: 'false' };
  execFileSync('npm', args, { cwd, env, stdio: 'pipe' });
}
