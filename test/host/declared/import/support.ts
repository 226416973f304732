import { spawnSync } from 'node:child_process';
import { chmodSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { quoteForShell } from '../../../../src/core/launch/quoting';
import { findCommands } from '../../../../src/host/declared/import/find';
import { Offers } from '../../../../src/host/declared/import/offers';
import { makeDirectory } from '../../../support/shells';

export const manifest = (scripts, more = {}) => JSON.stringify({ scripts, ...more });

/** Reads a project made of `files` as Import does. `take` imports the named offers, or all. */
export async function importOf(files, { tasks, written = [], platform = 'linux', within = '.' }: any = {}) {
  const root = join(makeDirectory({ '.git/HEAD': '', ...files }), within);
  const problems = [];
  const quote = (text) => quoteForShell('bash', text);
  const project = { root, platform, quote, report: ({ message }) => problems.push(message) };
  const found = await findCommands(project, { 'tasks.json': Array.isArray(tasks) ? { tasks } : tasks });
  const offers = () => new Offers(root, found, written, (text) => text);
  const offered = offers().list();
  const take = (names?, hasEnvFile = false) => {
    const chosen = offered.filter(({ name }) => !names || names.includes(name)).map(({ command }) => command);
    const { entries, needed, losses } = offers().take(chosen, hasEnvFile);
    return { entries: JSON.parse(JSON.stringify(entries)), needed, losses: losses.map(({ message }) => message) };
  };
  const namesOf = (list) => list.map(({ name }) => name);
  const likely = namesOf(offered.filter(({ isLikely }) => isLikely));
  return { root, problems, offered, names: namesOf(offered), likely, take, ...take() };
}

/**
 * What a line prints in bash, zsh and fish, if all three agree. `show` and `docker` print their arguments, each in
 * brackets: this `docker` is a stand-in.
 */
export function outputOf(line, env = {}, cwd?) {
  const bin = makeDirectory({});
  for (const name of ['show', 'docker']) {
    writeFileSync(join(bin, name), `#!/bin/sh\nprintf '[%s]' "$@"\n`);
    chmodSync(join(bin, name), 0o755);
  }
  const options = { cwd: cwd ?? bin, env: { HOME: bin, PATH: `${bin}:${process.env.PATH}`, ...env } };
  const outputs = [['bash'], ['zsh', '-f'], ['fish', '-N']].map(([shell, ...args]) => {
    const { stdout, stderr, error } = spawnSync(shell, [...args, '-c', line], options);
    if (error) throw error;
    return `${stdout}${stderr}`;
  });
  return new Set(outputs).size === 1 ? outputs[0] : outputs;
}
