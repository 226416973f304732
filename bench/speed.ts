import { setTimeout as delay } from 'node:timers/promises';
import { alternate, closeTabs, openTerminal, timeKey } from './terminals';

const AT_PROMPT = /bench\$$/;

function timeCat(editor, rounds) {
  return alternate(editor, rounds, async (contender) => {
    await openTerminal(editor, contender);
    await editor.type('cat coloured.txt');
    await editor.waitForText('cat coloured.txt');
    const time = await timeKey(editor, 'Enter', AT_PROMPT);
    await editor.waitForText(/^250000 /m);
    return time;
  });
}

export async function cat(editor, report, rounds) {
  report.heading('cat of 250,000 coloured lines (20 MB), until the prompt shows');
  report.times(await timeCat(editor, rounds), 0.2);
}

export async function scrollback(editor, report, rounds) {
  report.heading('The same with terminal.integrated.scrollback at 10,000');
  await editor.updateSettings({ 'terminal.integrated.scrollback': 10_000 });
  report.times(await timeCat(editor, Math.min(rounds, 2)));
  await editor.updateSettings({ 'terminal.integrated.scrollback': undefined });
}

export async function interrupt(editor, report, rounds) {
  report.heading('Ctrl-C after 4 s of yes, until the prompt shows');
  const samples = await alternate(editor, rounds, async (contender) => {
    await openTerminal(editor, contender);
    await editor.run('yes');
    await delay(4000);
    return timeKey(editor, 'Control+C', AT_PROMPT);
  });
  report.times(samples, 1);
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
  report.times(samples, 1.1);
}

export async function reopen(editor, report, rounds) {
  report.heading('Reopening with 1,000 lines of history, against a new built-in terminal, until painted');
  const samples = await alternate(editor, 2 * rounds, async (contender) => {
    await openTerminal(editor, contender);
    await editor.run('head -n 1100 coloured.txt');
    await editor.waitForText(/^001100 .*\nbench\$/m);
    await closeTabs(editor);
    await delay(300);
    return timeKey(editor, contender === 'builtIn' ? 'Control+Shift+`' : 'Control+Alt+`', AT_PROMPT);
  });
  report.times(samples, 1);
}
