import { runWithHarness } from './lib/harness-script.mjs';

await runWithHarness('bench/main.ts');
