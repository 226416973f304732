import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { format } from 'node:util';
import Mocha from 'mocha';
import { forgetLastSights, saveFailure, screenshotsSaved } from './screenshots';

/**
 * Runs the tests that scripts/lib/suites.mjs bundled with this file. Options and results are files beside the
 * bundle, because an extension host has no arguments and no exit status of its own.
 */
export async function runSelectedTests(): Promise<void> {
  const options = JSON.parse(readFileSync(join(__dirname, 'options.json'), 'utf8'));
  const { root, grep, tagged, untagged, bail, timeoutMs, color } = options;
  process.chdir(root);
  // An extension host forwards the arguments of console.log without applying their format.
  Mocha.reporters.Base.consoleLog = (...args: unknown[]) => console.log(format(...args));

  const mocha = new Mocha({ ui: 'bdd', timeout: timeoutMs, bail, color, forbidOnly: Boolean(process.env.CI) });
  // Mocha takes one pattern, so each condition is a lookahead.
  const literal = (tag: string) => tag.replace(/[[\]]/g, '\\$&');
  const conditions = [
    ...[grep ?? '', ...tagged.map(literal)].map((pattern) => `(?=.*(?:${pattern}))`),
    ...untagged.map((tag: string) => `(?!.*${literal(tag)})`),
  ];
  const selected = new RegExp(`^${conditions.join('')}`, 's');
  mocha.grep(selected);
  mocha.suite.emit('pre-require', globalThis, '', mocha);
  afterEach(screenshotsSaved);
  after(screenshotsSaved);
  await import('selected-tests');

  let hasTests = false;
  mocha.suite.eachTest((test) => (hasTests ||= selected.test(test.fullTitle())));
  // A file without a selected test prints nothing.
  if (!hasTests) mocha.reporter(Mocha.reporters.Base);

  const failures: string[] = [];
  const { passes, pending } = await new Promise<Mocha.Stats>((resolve) => {
    const runner = mocha.run(() => resolve(runner.stats!));
    runner.on('test', forgetLastSights);
    runner.on('fail', (test, error) => {
      failures.push(summarize(test.fullTitle(), error));
      saveFailure(test.fullTitle());
    });
  });
  writeFileSync(join(__dirname, 'result.json'), JSON.stringify({ passed: passes, failures, skipped: pending }));
}

/** One line: the test, the line of it that failed, and the start of the message. */
function summarize(title: string, { message, stack }: Error): string {
  const place = stack?.match(/[\w.-]+\.test\.ts:\d+/)?.[0];
  return `${title}${place ? ` (${place})` : ''}: ${String(message).replace(/\s+/g, ' ').slice(0, 600)}`;
}
