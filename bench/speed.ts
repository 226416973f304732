import { setTimeout as delay } from 'node:timers/promises';
import { AS_DEFAULT } from '../test/support/workbench';
import { BACKENDS } from './report';
import { alternate, AT_PROMPT, closeTabs, openTerminal, timeKey, useBackend } from './terminals';

export async function interrupt(editor, report, rounds) {
  report.heading('Ctrl-C after 4 s of yes, until the prompt shows');
  const samples = await alternate(editor, rounds, async (contender) => {
    await openTerminal(editor, contender);
    await editor.run('yes');
    await delay(4000);
    return timeKey(editor, 'Control+C', AT_PROMPT);
  });
  report.times(samples, { 'built-in': 1 });
}

export async function timeEchoes(editor, count) {
  const times = [];
  for (let typed = 1; typed <= count; typed++) {
    // Uneven, so that the keys do not fall in step with the frames.
    await delay(60 + ((typed * 7) % 17));
    times.push(await timeKey(editor, 'x', new RegExp(` x{${typed}}$`)));
  }
  return times;
}

export async function echo(editor, report, rounds) {
  report.heading('Key press to echo');
  const samples = await alternate(editor, rounds, async (contender) => {
    await openTerminal(editor, contender);
    return timeEchoes(editor, 30);
  });
  report.times(samples, { 'built-in': 1 / 1.1 });
}

export async function open(editor, report, rounds) {
  const setDefault = (isOurs) =>
    editor.updateSettings(
      Object.fromEntries(Object.entries(AS_DEFAULT).map(([key, ours]) => [key, isOurs ? ours : undefined])),
    );
  const setEnvironment = (env) =>
    editor.updateSettings({ 'terminal.integrated.env.linux': env, 'terminal.integrated.env.osx': env });
  let changes = 0;
  /** `change` says when the environment changes: never, a second before the key press, or just before it. */
  const measure = (change) => async (contender) => {
    await setDefault(BACKENDS.includes(contender));
    await useBackend(editor, contender);
    // A session with no tab keeps the keeper running, and its opening has read the environment.
    await editor.inHost((_, api) => api.open({ name: 'other' }));
    if (change === 'earlier') await setEnvironment({ CHANGES: String(++changes) });
    await delay(1000);
    if (change === 'now') await setEnvironment({ CHANGES: String(++changes) });
    return timeKey(editor, 'Control+Shift+`', AT_PROMPT);
  };
  report.heading('New Terminal, until the prompt shows');
  report.times(await alternate(editor, 2 * rounds, measure('never')), { 'built-in': 1 });
  report.heading("The same, a second after other extensions' environment has changed");
  report.times(await alternate(editor, 2 * rounds, measure('earlier')), { 'built-in': 1 });
  report.heading("The same, when other extensions' environment has to be read first");
  report.times(await alternate(editor, 2 * rounds, measure('now')), { 'built-in': 1 });
  await setDefault(false);
  await setEnvironment(undefined);
}

export async function reopen(editor, report, rounds) {
  report.heading('Reopening with 1,000 lines of history, against a new built-in terminal, until painted');
  const samples = await alternate(editor, 2 * rounds, async (contender) => {
    await openTerminal(editor, contender);
    await editor.run('head -n 1100 coloured.txt');
    await editor.waitForText(/^001100 .*\nbench\$/m);
    await closeTabs(editor);
    await delay(300);
    return timeKey(editor, contender === 'built-in' ? 'Control+Shift+`' : 'Control+Alt+`', AT_PROMPT);
  });
  report.times(samples, { 'built-in': 1 });
}
