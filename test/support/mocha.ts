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
  const { root, grep, tag, bail, timeoutMs, color } = JSON.parse(readFileSync(join(__dirname, 'options.json'), 'utf8'));
  process.chdir(root);
  // An extension host forwards the arguments of console.log without applying their format.
  Mocha.reporters.Base.consoleLog = (...args: unknown[]) => console.log(format(...args));

  const mocha = new Mocha({ ui: 'bdd', timeout: timeoutMs, bail, color, forbidOnly: Boolean(process.env.CI) });
  // Mocha takes one pattern, so each condition is a lookahead.
  const conditions = [grep, tag && `\\[${tag}\\]`].filter(Boolean);
  mocha.grep(new RegExp(`^${conditions.map((pattern) => `(?=.*(?:${pattern}))`).join('')}`, 's'));
  mocha.suite.emit('pre-require', globalThis, '', mocha);
  afterEach(screenshotsSaved);
  after(screenshotsSaved);
  await import('selected-tests');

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
  const place = stack?.match(/[\w-]+\.test\.ts:\d+/)?.[0];
  return `${title}${place ? ` (${place})` : ''}: ${String(message).replace(/\s+/g, ' ').slice(0, 300)}`;
}
