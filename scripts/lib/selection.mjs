import { availableParallelism } from 'node:os';
import { parseArgs } from 'node:util';

const CHECKS = ['format', 'lint', 'typecheck', 'workflows', 'core', 'windows', 'host', 'ui', 'package'];

/** An editor with its browser takes about a gigabyte, so a machine with many cores does not use them all. */
const MAX_DEFAULT_CORES = 6;

const USAGE = `Usage: npm test -- [CHECK[,CHECK...] [FILE...]] [OPTION...]

With no CHECK, this runs the quick set. A CHECK that is named runs in full, on one editor and the current Node.

  CHECK     ${CHECKS.join(', ')}
  FILE      only the test files whose path contains this
  --quick   only what is in the quick set
  --rest    only what is not in the quick set, on every editor, and the whole core suite on the oldest Node
  --grep    only the tests whose full title matches this regular expression
  --editor  oldest, newest, code-server, openvscode-server, desktop, desktop-oldest, or the path of an editor;
            or all: the usual editor, the oldest and the newest
  --node    current, oldest or all, for the core suite
  --cores   how many processor cores to keep busy
  --bail    stop at the first failure`;

/** The selection's `set` is 'quick', 'rest' or 'whole'. Its `editor` is undefined for the usual one. */
export function parseSelection(args) {
  const [text, flag] = [{ type: 'string' }, { type: 'boolean' }];
  const options = { quick: flag, rest: flag, grep: text, editor: text, node: text, cores: text, bail: flag };
  try {
    const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
    const [names, ...filters] = positionals;
    const checks = names?.split(',') ?? CHECKS;
    const unknown = checks.find((check) => !CHECKS.includes(check));
    if (unknown !== undefined) throw new Error(`No such check: ${unknown}`);
    if (values.quick && values.rest) throw new Error('Give --quick or --rest, not both.');

    const set = values.rest ? 'rest' : values.quick || !names ? 'quick' : 'whole';
    const { editor = values.rest ? 'all' : undefined, node = values.rest ? 'oldest' : 'current', grep, bail } = values;
    if (!['current', 'oldest', 'all'].includes(node)) throw new Error(`No such Node: ${node}`);
    const cores = Number(values.cores ?? Math.min(availableParallelism(), MAX_DEFAULT_CORES));
    if (!(cores > 0)) throw new Error(`--cores takes a positive number, not ${values.cores}.`);
    const allEditors = editor === 'all';
    return { checks, filters, set, grep, editor: allEditors ? undefined : editor, allEditors, node, cores, bail };
  } catch (error) {
    throw new Error(`${error.message}\n\n${USAGE}\n`);
  }
}
