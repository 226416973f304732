// npm run record: makes the README's pictures in media/ from the real editor. It needs ImageMagick.

import { runWithHarness } from './lib/harness-script.mjs';

await runWithHarness('scripts/record/main.ts');
