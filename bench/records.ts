// What it costs to remember sessions on disk.

import { watch } from 'node:fs';
import { join } from 'node:path';
import { EXTENSION_ID } from '../test/support/editor';
import { endEverything, runInSessions, useBackend } from './terminals';

const SESSIONS = 200;
const COMMANDS_EACH = 5;
const SAMPLE_MS = 10_000;

export async function records(editor, report) {
  report.heading(`${SESSIONS} named sessions, each with ${COMMANDS_EACH} short commands in ${SAMPLE_MS / 1000} s`);
  await useBackend(editor, 'memory');
  const ids = await editor.inHost(async (_, api, count) => {
    const ids = [];
    while (ids.length < count) ids.push((await api.open({ name: `job ${ids.length}` })).id);
    return ids;
  }, SESSIONS);
  await runInSessions(editor, 'true', { ids });

  let writes = 0;
  const directory = join(editor.sandbox.userDataDir, 'User/globalStorage', EXTENSION_ID, 'remembered');
  const watcher = watch(directory, (_, file) => (writes += Number(file.endsWith('.json'))));
  const percent = await editor.inHost(
    async (_, api, { ids, count, sampleMs }) => {
      const [startedAt, before] = [performance.now(), process.cpuUsage()];
      for (let typed = 0; typed < count; typed++) {
        await api.write(ids[typed % ids.length], 'sleep 0.1\r');
        const nextAt = startedAt + ((typed + 1) * sampleMs) / count;
        await new Promise((resolve) => setTimeout(resolve, nextAt - performance.now()));
      }
      const { user, system } = process.cpuUsage(before);
      return (user + system) / 10 / (performance.now() - startedAt);
    },
    { ids, count: SESSIONS * COMMANDS_EACH, sampleMs: SAMPLE_MS },
  );
  watcher.close();
  report.atMost('records written', writes, 'times', 0);
  report.atMost('extension host', percent, '% of a core', 20);
  await endEverything(editor);
}
