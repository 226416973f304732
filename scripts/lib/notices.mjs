import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './paths.mjs';

const read = (...path) =>
  readFileSync(join(root, ...path), 'utf8')
    .replaceAll('\r\n', '\n')
    .trim();

/**
 * MIT components that reach us without a licence file. The terms are the standard ones; the copyright lines are
 * those of each project's own LICENSE.
 */
const XTERM_COPYRIGHT = [
  'Copyright (c) 2017-2019, The xterm.js authors (https://github.com/xtermjs/xterm.js)',
  'Copyright (c) 2014-2016, SourceLair Private Company (https://www.sourcelair.com)',
  'Copyright (c) 2012-2013, Christopher Jeffrey (https://github.com/chjj/)',
  // Its bundle includes parts of VS Code's base library.
  'Copyright (c) Microsoft Corporation. All rights reserved.',
];
const CONPTY_COPYRIGHT = ['Copyright (c) Microsoft Corporation. All rights reserved.'];

/** The text of THIRD-PARTY-NOTICES.txt, for the packages in esbuild's metafile and those in dist/node-pty. */
export function thirdPartyNotices(metafile) {
  // node-addon-api is compiled into node-pty's prebuilds.
  const directories = new Set([...bundledPackages(metafile), 'node_modules/node-pty', 'node_modules/node-addon-api']);
  const notices = [...directories].sort().map(packageNotice);
  notices.push({
    title: 'ConPTY (conpty.dll and OpenConsole.exe, shipped by node-pty), https://github.com/microsoft/terminal',
    text: mitLicence(CONPTY_COPYRIGHT),
  });
  const rule = '-'.repeat(80);
  const sections = notices.map(({ title, text }) => `${rule}\n${title}\n${rule}\n\n${text}\n`);
  return ['Operator Terminal includes the following software.\n', ...sections].join('\n');
}

function bundledPackages(metafile) {
  return Object.values(metafile.outputs)
    .flatMap((output) => Object.entries(output.inputs))
    .filter(([, { bytesInOutput }]) => bytesInOutput > 0)
    .flatMap(([file]) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []);
}

function packageNotice(directory) {
  const { name, version, license } = JSON.parse(read(directory, 'package.json'));
  const title = `${name} ${version} (${license})`;
  const files = readdirSync(join(root, directory)).filter((file) => /^(licen[cs]e|copying|notice)/i.test(file));
  if (files.length > 0) return { title, text: files.map((file) => read(directory, file)).join('\n\n') };
  if (name === '@xterm/headless' && license === 'MIT') return { title, text: mitLicence(XTERM_COPYRIGHT) };
  throw new Error(`${name} is bundled but has no licence file. Add its notice in scripts/lib/notices.mjs.`);
}

function mitLicence(copyright) {
  const ours = read('LICENSE');
  return `${copyright.join('\n')}\n\n${ours.slice(ours.indexOf('Permission is hereby granted'))}`;
}
