// What a store shows of the VSIX: its changelog and its README.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setup } from '../support/setup';
import { cleanUpShells, makeDirectory } from '../support/shells';

const manifest = JSON.parse(readFileSync('package.json', 'utf8'));
const readPacked = (vsix: string, file: string) =>
  execFileSync('unzip', ['-p', vsix, `extension/${file}`], { encoding: 'utf8' });

describe('the packed changelog', () => {
  it('begins with this version, and says something of it and of each release before it', () => {
    const sections = readPacked(setup().vsix, 'changelog.md').split(/^## /m).slice(1);
    const versions = sections.map((section) => section.split(/\s/)[0]);
    assert.equal(versions[0], manifest.version);
    assert.deepEqual(versions.slice(-2), ['0.2.0', '0.1.0']);
    for (const section of sections) assert.match(section, /^- \S/m);
  });
});

describe('the packed README, once the manifest names a repository', () => {
  const repository = 'https://github.com/OWNER/NAME';
  afterEach(cleanUpShells);

  it('has an address in that repository for each picture and each link, and each is a file of this checkout', () => {
    const source = makeDirectory({ 'package.json': JSON.stringify({ ...manifest, repository }), [manifest.main]: '' });
    for (const path of ['README.md', 'CHANGELOG.md', 'LICENSE', '.vscodeignore', 'package.nls.json', 'media']) {
      cpSync(path, join(source, path), { recursive: true });
    }
    const options = JSON.stringify({ quiet: true, source, into: source });
    const pack = `await (await import('./scripts/lib/vsix.mjs')).packVsix(${options})`;
    execFileSync(process.execPath, ['--input-type=module', '-e', pack]);

    const readme = readPacked(join(source, `${manifest.name}-${manifest.version}.vsix`), 'readme.md');
    const targets = [...readme.matchAll(/(?:\]\(|<img[^>]* src=")([^)"#\s]+)/g)].map(([, target]) => target);
    assert.deepEqual(
      targets.filter((target) => !/^https?:/.test(target)),
      [],
    );
    const filesAt = (kind: string) => targets.flatMap((target) => target.split(`${repository}/${kind}/HEAD/`)[1] ?? []);
    const [pictures, pages] = [filesAt('raw'), filesAt('blob')];
    assert.ok(pictures.length > 0 && pages.length > 0, targets.join('\n'));
    assert.deepEqual(
      [...pictures, ...pages].filter((file) => !existsSync(file)),
      [],
    );
  });
});
