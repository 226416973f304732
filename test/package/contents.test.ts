import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setup } from '../support/setup';

const filesUnder = (directory: string) =>
  readdirSync(directory, { recursive: true, encoding: 'utf8' }).filter((f) => statSync(join(directory, f)).isFile());

describe('the VSIX', () => {
  let directory: string;
  let files: string[];
  const path = (file: string) => join(directory, 'extension', file);
  const read = (file: string) => readFileSync(path(file), 'utf8');
  const assertShips = (wanted: string[]) =>
    assert.deepEqual(
      wanted.filter((file) => !files.includes(file)),
      [],
    );

  before(() => {
    directory = mkdtempSync(join(tmpdir(), 'ot-vsix-'));
    execFileSync('unzip', ['-q', setup().vsix, '-d', directory]);
    files = filesUnder(path('.'));
  });
  after(() => rmSync(directory, { recursive: true, force: true }));

  it('is under 5 MB', () => {
    const { size } = statSync(setup().vsix);
    assert.ok(size < 5_000_000, `${size} bytes`);
  });

  it('has a prebuild of node-pty for Linux, macOS and Windows, on x64 and arm64', () => {
    const binaries = {
      linux: ['pty.node'],
      darwin: ['pty.node', 'spawn-helper'],
      win32: ['conpty.node', 'conpty_console_list.node', 'conpty/conpty.dll', 'conpty/OpenConsole.exe'],
    };
    for (const [platform, names] of Object.entries(binaries)) {
      for (const arch of ['x64', 'arm64']) {
        assertShips(names.map((name) => `dist/node-pty/prebuilds/${platform}-${arch}/${name}`));
      }
    }
  });

  it("keeps the run bit of macOS's spawn-helper", () => {
    for (const arch of ['x64', 'arm64']) {
      assert.equal(statSync(path(`dist/node-pty/prebuilds/darwin-${arch}/spawn-helper`)).mode & 0o111, 0o111);
    }
  });

  it('has a notice for every package whose code it carries', () => {
    const bundles = ['extension', 'keeper', 'cli', 'closer', 'task'].map((name) => read(`dist/${name}.js`));
    // esbuild heads each module's code with its path.
    const headings = bundles.join().matchAll(/^\/\/ .*node_modules\/((?:@[^/]+\/)?[^/]+)\//gm);
    const bundled = [...headings].map(([, name]) => name);
    assert.ok(bundled.includes('@xterm/headless'));
    const [, ...parts] = read('dist/THIRD-PARTY-NOTICES.txt').split(/^-{80}\n/m);
    for (const name of new Set([...bundled, 'node-pty', 'node-addon-api', 'ConPTY'])) {
      const title = parts.findIndex((part, index) => index % 2 === 0 && part.startsWith(`${name} `));
      assert.ok(title >= 0, `no notice for ${name}`);
      assert.match(parts[title + 1], /Copyright[^]+(Permission|are permitted)|^\s*# Blue Oak Model License/i);
    }
  });

  it("has the code, the API's types, the translations and the documents", () => {
    assertShips([
      'dist/extension.js',
      'dist/keeper.js',
      'dist/cli.js',
      'dist/closer.js',
      'dist/api.d.ts',
      'dist/node-pty/lib/index.js',
    ]);
    assertShips(readdirSync('.').filter((file) => file.startsWith('package.nls')));
    assertShips(filesUnder('l10n').map((file) => `l10n/${file}`));
    // vsce gives three of these names of its own.
    assertShips(['readme.md', 'README.zh-CN.md', 'changelog.md', 'LICENSE.txt', 'media/icon.png']);
  });

  it('has every shell script, dot-files included', () => {
    assertShips(filesUnder('shell').map((file) => `shell/${file}`));
  });

  it('has the images that the READMEs show', () => {
    const readmes = read('readme.md') + read('README.zh-CN.md');
    const images = readmes.matchAll(/(?:!\[[^\]]*\]\(|<img[^>]* src=")([^)"\s]+)/g);
    assertShips([...images].map(([, source]) => source).filter((source) => !source.startsWith('https:')));
  });

  it('has no sources, tests, maps or debug symbols', () => {
    const unwanted = /^(src|test|bench|scripts|out|node_modules)\/|\.(pdb|map|vsix)$/;
    assert.deepEqual(
      files.filter((file) => unwanted.test(file)),
      [],
    );
  });
});
