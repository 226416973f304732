import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { run, which } from './commands.mjs';
import { cache } from './paths.mjs';

/** What we take from conda-forge. `name` is the package's where it differs from the key, and `platform` is conda's. */
const PACKAGES = {
  'code-server': { version: '4.114.0' },
  'openvscode-server': { version: '1.96.0' },
  nodejs: { version: '24.16.0' },
  'nodejs-windows': { name: 'nodejs', version: '22.22.2', platform: 'win-64' },
  powershell: { version: '7.6.6' },
  starship: { version: '1.24.2' },
  watchexec: { version: '2.5.1' },
  actionlint: { version: '1.7.12' },
};

/** The directory that holds a conda-forge package, installed on first use. Undefined where there is no conda. */
export async function condaPrefix(key) {
  const { name = key, version, platform } = PACKAGES[key];
  const prefix = join(cache, `${key}-${version}`);
  if (isInstalled(prefix, `${name}-${version}`)) return prefix;

  const conda = ['micromamba', 'mamba', 'conda'].map(which).find(Boolean);
  if (!conda) return undefined;
  console.log(`Installing ${key} ${version} from conda-forge into ${prefix}`);
  rmSync(prefix, { recursive: true, force: true });
  const source = ['--override-channels', '--channel', 'conda-forge', ...(platform ? ['--platform', platform] : [])];
  await run([conda, 'create', '--yes', '--quiet', '--prefix', prefix, ...source, `${name}=${version}`]);
  return prefix;
}

/** Conda records a package after its files and its dependencies, so an interrupted install has no record. */
function isInstalled(prefix, release) {
  const records = join(prefix, 'conda-meta');
  return existsSync(records) && readdirSync(records).some((file) => file.startsWith(`${release}-`));
}
