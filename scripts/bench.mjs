import { runWithHarness } from './lib/harness-script.mjs';
import { ensureCondaProgram } from './lib/programs.mjs';

await ensureCondaProgram('watchexec');
await runWithHarness('bench/main.ts');
