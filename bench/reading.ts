// Search and Show Output on histories far above the default size.

import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { waitFor } from '../test/support/until';
import { execute, write } from '../test/support/workbench';
import { allowance, BACKENDS } from './report';
import { retained } from './resources';
import { delaysDuring, endEverything, runInSessions, useBackend } from './terminals';

const MB = 1024 * 1024;
/** Long enough for what an action left on a timer to have run. */
const SETTLE_MS = 1000;
const SLOW = { timeoutMs: 60_000 };
const KEY_INTERVAL_MS = 100;
/** The plain text of coloured.txt. */
const FILE_MB = 14;

/** A detached session that has run `command`, with room for `mebibytes` of history. */
async function sessionWith(editor, mebibytes, command) {
  await editor.updateSettings({ 'operatorTerminal.scrollbackMaxBytes': mebibytes * MB });
  const [id] = await runInSessions(editor, command);
  return id;
}

const filling = (mebibytes) => `for i in $(seq ${Math.ceil(mebibytes / FILE_MB)}); do cat coloured.txt; done`;

async function retainedMb(editor) {
  const bytes = await retained(editor);
  return bytes / MB;
}

/** The most that the process which holds the sessions grows by while `action` runs, in megabytes. Linux only. */
async function growthDuring(editor, action) {
  const shell = await editor.inHost((_, api) => api.list()[0].pid);
  const owner = Number(execFileSync('ps', ['-o', 'ppid=', '-p', String(shell)], { encoding: 'utf8' }));
  const peak = () => Number(readFileSync(`/proc/${owner}/status`, 'utf8').match(/VmHWM:\s*(\d+)/)[1]) / 1024;
  // This sets the peak back to the present size.
  writeFileSync(`/proc/${owner}/clear_refs`, '5');
  const before = peak();
  await action();
  return peak() - before;
}

/** Types a query, and returns the milliseconds from its last key until a row has `wanted`. It waits for the search. */
async function typeQuery(editor, query, wanted) {
  await execute(editor, 'operatorTerminal.search');
  await editor.page.locator('.quick-input-box input[placeholder^="Search the output"]:focus').waitFor();
  await editor.page.keyboard.type(query.slice(0, -1), { delay: KEY_INTERVAL_MS });
  await editor.page.evaluate((wanted) => {
    globalThis.timing = new Promise((resolve, reject) => {
      setTimeout(() => reject(new Error(`No row had ${wanted}`)), 60_000);
      let typedAt;
      addEventListener('input', (event) => (typedAt = event.timeStamp), { capture: true, once: true });
      const observer = new MutationObserver(() => {
        if (!typedAt || !document.querySelector('.quick-input-list .monaco-list-row')?.textContent.includes(wanted))
          return;
        observer.disconnect();
        resolve(performance.now() - typedAt);
      });
      observer.observe(document.body, { childList: true, subtree: true });
    });
  }, wanted);
  await editor.type(query.slice(-1));
  const time = await editor.page.evaluate(() => globalThis.timing);
  await delay(SETTLE_MS);
  await editor.page.locator('.quick-input-progress.active').waitFor({ state: 'detached', timeout: 60_000 });
  return time;
}

async function showOutput(editor, id) {
  await execute(editor, 'operatorTerminal.showOutput', id);
  await editor.page.locator('.view-line', { hasText: 'finished-2' }).first().waitFor();
  await delay(SETTLE_MS);
}

async function closeOutput(editor) {
  await execute(editor, 'workbench.action.closeAllEditors');
  const isOpen = (vscode) => vscode.workspace.textDocuments.some(({ uri }) => uri.scheme === 'operator-terminal');
  await waitFor(async () => !(await editor.inHost(isOpen)), 'the document to close');
}

async function longHistory(editor, report, backend, mebibytes) {
  // Each letter of the query matches another line first, so that the row which is timed comes from the last letter.
  const id = await sessionWith(editor, mebibytes, `${filling(mebibytes)}; printf 'zebr%s\\n' a i`);
  const most = (target) => target * allowance(backend);
  await retainedMb(editor);
  let first;
  const growth = await growthDuring(editor, async () => (first = await typeQuery(editor, 'zebra', 'zebra')));
  await editor.press('Escape');
  report.atMost(`${backend}, ${mebibytes} MiB: five letters in Search`, growth, 'MB more', most(50));
  report.atMost('  first results', first, 'ms', most(200));

  const before = await retainedMb(editor);
  const { longest } = await delaysDuring(editor, () => showOutput(editor, id));
  await closeOutput(editor);
  report.atMost('  Show Output, longest stall', longest, 'ms', most(100));
  report.atMost('  kept after it is closed', (await retainedMb(editor)) - before, 'MB', 1);
}

async function longLine(editor, report, backend) {
  const line = (mebibytes) => `head -c ${mebibytes * MB} /dev/zero | tr '\\0' x`;
  await sessionWith(editor, 128, `${line(90)}; printf zebr%s a; ${line(10)}; echo`);
  const { longest } = await delaysDuring(editor, async () => {
    await typeQuery(editor, 'zebra', 'xzebrax');
    await editor.press('Enter');
    const selected = ({ window: { activeTextEditor: shown } }) => shown?.document.getText(shown.selection);
    await waitFor(async () => (await editor.inHost(selected)) === 'zebra', 'the match', SLOW);
    await delay(SETTLE_MS);
  });
  report.atMost(`${backend}: Search in a line of 100 MiB, stall`, longest, 'ms', 100 * allowance(backend));
  await closeOutput(editor);
}

async function followFlood(editor, report, backend, command) {
  const id = await sessionWith(editor, 10, filling(10));
  await showOutput(editor, id);
  await editor.page.evaluate(() => {
    globalThis.freeze = 0;
    globalThis.freezes = new PerformanceObserver((tasks) => {
      for (const { duration } of tasks.getEntries()) globalThis.freeze = Math.max(globalThis.freeze, duration);
    });
    globalThis.freezes.observe({ type: 'longtask' });
  });
  await write(editor, id, `SECONDS=0; while ((SECONDS < 6)); do ${command}; done; date +ended-%s%3N\r`);
  const findEnd = () => {
    const endedAt = document.querySelector('.editor-instance .view-lines').textContent.match(/ended-(\d{13})/)?.[1];
    return endedAt && { behind: Date.now() - Number(endedAt) };
  };
  const found = await editor.page.waitForFunction(findEnd, undefined, { polling: 50, timeout: 60_000 });
  await delay(3 * SETTLE_MS);
  const freeze = await editor.page.evaluate(() => (globalThis.freezes.disconnect(), globalThis.freeze));
  report.atMost(`${backend}: following ${command}, freeze`, freeze, 'ms', 200 * allowance(backend));
  report.atMost('  behind at its end', (await found.jsonValue()).behind, 'ms', 1000 * allowance(backend));
  await closeOutput(editor);
}

export async function reading(editor, report) {
  report.heading('Search and Show Output with a long history');
  const measures = [
    (backend) => longHistory(editor, report, backend, 64),
    (backend) => longHistory(editor, report, backend, 256),
    (backend) => longLine(editor, report, backend),
    (backend) => followFlood(editor, report, backend, 'cat coloured.txt'),
    (backend) => followFlood(editor, report, backend, 'seq 1000000'),
  ];
  for (const backend of BACKENDS) {
    await useBackend(editor, backend);
    for (const measure of measures) {
      await measure(backend);
      await endEverything(editor);
    }
  }
}
