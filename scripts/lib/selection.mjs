import { parseArgs } from 'node:util';

const CHECKS = ['format', 'lint', 'typecheck', 'workflows', 'core', 'windows', 'host', 'ui', 'package'];

const USAGE = `Usage: npm test -- [CHECK[,CHECK...] [FILE...]] [--grep PATTERN] [--editor EDITOR] [--node NODE] [--bail]

  CHECK     ${CHECKS.join(', ')}; all of them if none is given
  FILE      only the test files whose path contains this
  --grep    only the tests whose full title matches this regular expression
  --editor  oldest, newest, code-server, openvscode-server, desktop, desktop-oldest, or the path of an editor;
            or all: the usual editor, the oldest and the newest, which is the default without FILE or --grep
  --node    current or oldest; the core suite runs on both if none is given
  --bail    stop a suite at its first failure`;

export function parseSelection(args) {
  const text = { type: 'string' };
  const options = { grep: text, editor: text, node: text, bail: { type: 'boolean' } };
  try {
    const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
    const [names, ...filters] = positionals;
    const checks = names?.split(',') ?? CHECKS;
    const unknown = checks.find((check) => !CHECKS.includes(check));
    if (unknown !== undefined) throw new Error(`No such check: ${unknown}`);
    if (![undefined, 'current', 'oldest'].includes(values.node)) throw new Error(`No such Node: ${values.node}`);
    const isNarrowed = filters.length > 0 || values.grep !== undefined;
    const allEditors = values.editor === 'all' || (values.editor === undefined && !isNarrowed);
    return { ...values, editor: allEditors ? undefined : values.editor, allEditors, checks, filters };
  } catch (error) {
    throw new Error(`${error.message}\n\n${USAGE}\n`);
  }
}
