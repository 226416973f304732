import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { run, which } from './commands.mjs';
import { cache } from './paths.mjs';

const VERSIONS = {
  'code-server': '4.114.0',
  'openvscode-server': '1.96.0',
  starship: '1.24.2',
  actionlint: '1.7.12',
};

/** The prefix that holds a conda-forge package, installed on first use. Undefined where there is no conda. */
export async function condaPrefix(name) {
  const release = `${name}-${VERSIONS[name]}`;
  const prefix = join(cache, release);
  if (isComplete(prefix, release)) return prefix;

  const conda = ['micromamba', 'mamba', 'conda'].map(which).find(Boolean);
  if (!conda) return undefined;
  console.log(`Installing ${release} from conda-forge into ${prefix}`);
  rmSync(prefix, { recursive: true, force: true });
  const channel = ['--override-channels', '--channel', 'conda-forge'];
  await run([conda, 'create', '--yes', '--quiet', '--prefix', prefix, ...channel, `${name}=${VERSIONS[name]}`]);
  return prefix;
}

/** Conda records a package after its files and its dependencies, so an interrupted install has no record. */
function isComplete(prefix, release) {
  const records = join(prefix, 'conda-meta');
  return existsSync(records) && readdirSync(records).some((file) => file.startsWith(`${release}-`));
}
