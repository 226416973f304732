import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { printedErrors } from '../../../src/core/verdict/printed-errors';
import { useClock } from './clock';
import { runsOn } from './watched-run';

/** A recording, one of its steps, and then the first error that is not a library's. */
const CASES = [
  ['angular-20', 'break', /^src\/main\.ts:5 TS2322/],
  ['astro-5', 'break a script', /^src\/a\.ts:1 Expected identifier/],
  ['concurrently-node', 'break a', /^app\.js:1$/],
  ['fastapi', 'break', /^main\.py:3$/],
  ['flask-3', 'break the syntax', /^app\.py:3$/],
  ['jest-30', 'break', /^a\.test\.js:1$/],
  ['jest-30', 'break the syntax', /^a\.test\.js:2$/],
  ['next-16', 'break', /^\.\/app\/page\.js:1 Error: Unexpected token/],
  ['nodemon-3', 'break again', /^app\.js:1$/],
  ['rspack-2', 'break', /^\.\/src\/index\.js:1 JavaScript parse error/],
  ['rspack-2-named', 'break', /^\.\/a\.js:1 JavaScript parse error/],
  ['svelte-check-4', 'break', /^src\/A\.svelte:1 Error: Type 'string'/],
  ['tsc-ko-KR', 'break', /^a\.ts:1 TS2322/],
  ['tsx-4', 'import what is not there', /^api\.ts:1$/],
  ['turbo-2', 'break', /^a\.ts:1 TS2322/],
  ['vite-6', 'break again', /^main\.ts:1 Failed to resolve import/],
  ['vite-8', 'break', /^main\.ts:1 Unexpected token/],
  ['vite-8', 'break the configuration', /^vite\.config\.mjs:1$/],
  ['vitest-4', 'break', /^a\.test\.js:2$/],
  ['vitest-4', 'break the syntax', /^a\.test\.js:1$/],
  ['webpack-5-named', 'break the client', /^\.\/src\/index\.js:1 Module parse failed/],
] as const;

describe("The errors in a watcher's report", () => {
  const clock = useClock();
  const Run = runsOn(clock);

  for (const [name, step, expected] of CASES) {
    it(`are found for ${name}, after "${step}"`, async () => {
      const { processes = [], steps } = JSON.parse(readFileSync(`test/core/verdict/recordings/${name}.json`, 'utf8'));
      const run = new Run(processes);
      for (const { output } of steps.slice(0, steps.findIndex(({ did }) => did === step) + 1)) {
        for (const [waitMs, text] of output) {
          await clock.pass(waitMs);
          if (Array.isArray(text)) run.has(text);
          else run.watch.write(text);
        }
        await clock.pass(3000);
      }
      const found = run.watch
        .reports()
        .flatMap(printedErrors)
        .flatMap(({ places, message = '' }) =>
          places.map(({ readings, line }) => `${readings.at(-1).path.replace('/shop/', '')}:${line} ${message}`.trim()),
        );
      assert.match(found.find((place) => !/node_modules|^\/usr\/|site-packages/.test(place)) ?? '', expected);
      run.watch.dispose();
    });
  }
});
