import { setTimeout as delay } from 'node:timers/promises';
import { waitFor } from '../test/support/until';
import { execute } from '../test/support/workbench';
import { allowance, BACKENDS } from './report';
import { delaysDuring, endEverything, runInSessions, useBackend } from './terminals';

/** Long enough for what an action left on a timer to have run. */
const SETTLE_MS = 500;
const SLOW = { timeoutMs: 60_000 };

export async function stalls(editor, report) {
  report.heading('Longest extension-host stall with 100,000 coloured lines of history (8 MB)');
  await editor.updateSettings({
    'terminal.integrated.scrollback': 100_000,
    'operatorTerminal.scrollbackMaxBytes': 8 * 1024 * 1024,
  });
  const viewport = editor.page.viewportSize();
  for (const backend of BACKENDS) {
    await useBackend(editor, backend);
    const [id] = await runInSessions(editor, 'head -n 100000 coloured.txt');
    const columns = () => editor.inHost((_, api) => api.list()[0].columns);
    const actions = {
      async attach() {
        await editor.inHost((_, api, id) => api.show(id), id);
        const rows = () => editor.terminal.evaluate((xterm) => xterm.buffer.normal.length);
        await waitFor(async () => (await rows()) >= 100_000, 'the history in the tab', SLOW);
      },
      async resize() {
        const before = await columns();
        await editor.page.setViewportSize({ ...viewport, width: viewport.width - 100 });
        await waitFor(async () => (await columns()) < before, 'the new size', SLOW);
      },
    };
    for (const [name, action] of Object.entries(actions)) {
      const { longest } = await delaysDuring(editor, () => action().then(() => delay(SETTLE_MS)));
      report.atMost(`${backend}: ${name}`, longest, 'ms', 100 * allowance(backend));
    }
    await endEverything(editor);
    await editor.page.setViewportSize(viewport);
  }
}

export async function longLine(editor, report) {
  report.heading('Longest extension-host stall in attaching to one line of 100 MiB');
  await editor.updateSettings({ 'operatorTerminal.scrollbackMaxBytes': 128 * 1024 * 1024 });
  for (const backend of BACKENDS) {
    await useBackend(editor, backend);
    const [id] = await runInSessions(editor, `head -c ${100 * 1024 * 1024} /dev/zero | tr '\\0' x`);
    const { longest } = await delaysDuring(editor, async () => {
      await editor.inHost((_, api, id) => api.show(id), id);
      await editor.waitForText('xfinished-2');
      await delay(SETTLE_MS);
    });
    report.atMost(backend, longest, 'ms', 100 * allowance(backend));
    await endEverything(editor);
  }
}

/** Puts `query` in the open picker at once, and returns the milliseconds until a row shows `wanted`. */
async function timeQuery(editor, query, wanted) {
  await editor.page.evaluate((wanted) => {
    globalThis.timing = new Promise((resolve, reject) => {
      setTimeout(() => reject(new Error(`No row had ${wanted}`)), 20_000);
      let typedAt;
      addEventListener('input', (event) => (typedAt = event.timeStamp), { capture: true, once: true });
      const observer = new MutationObserver(() => {
        if (!typedAt || !document.querySelector('.quick-input-list')?.textContent.includes(wanted)) return;
        observer.disconnect();
        resolve(performance.now() - typedAt);
      });
      observer.observe(document.body, { childList: true, subtree: true });
    });
  }, wanted);
  await editor.page.keyboard.insertText(query);
  return editor.page.evaluate(() => globalThis.timing);
}

export async function search(editor, report) {
  report.heading('Search in 20 sessions of 1 MiB, from the query to the first results');
  const queries = { 'a rare text': ['012345 ', '012345'], 'every line': ['e', 'compiled'] };
  for (const backend of BACKENDS) {
    await useBackend(editor, backend);
    await runInSessions(editor, 'head -n 19000 coloured.txt', { count: 20 });
    for (const [name, [query, wanted]] of Object.entries(queries)) {
      await execute(editor, 'operatorTerminal.search');
      await editor.page.locator('.quick-input-box input[placeholder^="Search the output"]:focus').waitFor();
      const { longest, result } = await delaysDuring(editor, async () => {
        const time = await timeQuery(editor, query, wanted);
        await editor.page.locator('.quick-input-progress.active').waitFor({ state: 'detached' });
        await delay(SETTLE_MS);
        return time;
      });
      report.atMost(`${backend}: ${name}`, result, 'ms', 200 * allowance(backend));
      report.atMost('  longest stall', longest, 'ms', 50 * allowance(backend));
      await editor.press('Escape');
    }
    await endEverything(editor);
  }
}
