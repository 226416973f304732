import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { spawnPty } from '../src/core/pty/spawn';
import { requestFor, script } from '../test/support/sessions';
import { allowance, BACKENDS, median, round } from './report';
import { SHAPES } from './shapes';
import { alternate, AT_PROMPT, openTerminal, timeKey, waitForClearScreen } from './terminals';

/** How many times as fast as tmux a session must be. */
const AGAINST_TMUX = { coloured: 2.5, others: 1.5 };
const AGAINST_BUILT_IN = 10;
/** How many times as long as only reading the PTY a session may take. */
const AGAINST_READING = 1.5;
/** A tab keeps 1,000 rows. A repaint may leave out a wrapped line that does not fit whole. */
const HISTORY_ROWS = 900;
/** The editor is busy for a moment after a terminal opens, which would count against the first shape. */
const SETTLE_MS = 1000;

/** Those that `BENCH_SHAPES` lists, with commas between, or else all. */
function shapeNames() {
  return process.env.BENCH_SHAPES?.split(',') ?? Object.keys(SHAPES);
}

/** In a flood a session first paints only its screen, so the clock runs until the tab has its history too. */
async function timeCat(editor, shape, contender) {
  await editor.page.keyboard.insertText('clear');
  await editor.press('Enter');
  await waitForClearScreen(editor);
  const command = `cat ${shape}.txt; echo finished-$?`;
  await editor.page.keyboard.insertText(command);
  await editor.waitForText(command);
  // tmux keeps its history to itself.
  const time = await timeKey(editor, 'Enter', AT_PROMPT, { historyRows: contender === 'tmux' ? 0 : HISTORY_ROWS });
  await editor.waitForText('finished-0');
  return time;
}

/** The least that any terminal can take: reading the output from a PTY, and throwing it away. */
function timeReading(directory, shape) {
  const { launch } = requestFor(script(`cat ${shape}.txt`, { directory })).spec;
  const startedAt = performance.now();
  return new Promise((resolve) => {
    const handleExit = () => resolve(performance.now() - startedAt);
    spawnPty(launch, { columns: 120, rows: 24 }, { handleData: () => undefined, handleExit });
  });
}

async function timeShapes(editor, rounds, shapes, contenders) {
  const directory = await editor.inHost((vscode) => vscode.workspace.workspaceFolders[0].uri.fsPath);
  for (const shape of shapes) writeFileSync(join(directory, `${shape}.txt`), SHAPES[shape].make());
  const measure = async (contender) => {
    if (contender !== 'reading') await openTerminal(editor, contender).then(() => delay(SETTLE_MS));
    const times = {};
    for (const shape of shapes) {
      times[shape] = await (contender === 'reading'
        ? timeReading(directory, shape)
        : timeCat(editor, shape, contender));
    }
    return times;
  };
  const samples = await alternate(editor, rounds, measure, contenders);
  return (contender, shape) => median(samples[contender].map((times) => times[shape]));
}

/** A cell for each backend, with its time and its speed against the rival's. */
function against(report, timeOf, rival, shape, target) {
  return BACKENDS.map((backend) => {
    const speed = timeOf(rival, shape) / timeOf(backend, shape);
    return `${round(timeOf(backend, shape))} ms: ${speed.toFixed(1)}×${report.verdict(speed >= target / allowance(backend))}`;
  });
}

export async function floods(editor, report, rounds) {
  const shapes = shapeNames();
  const timeOf = await timeShapes(editor, rounds, shapes, ['reading', 'tmux', ...BACKENDS]);
  const columns = ['output', 'reading only', 'tmux', 'in memory', 'in the keeper', 'target'];
  report.heading('cat of 20 MB until the prompt and the history show, against tmux', columns);
  for (const shape of shapes) {
    const target = AGAINST_TMUX[shape] ?? AGAINST_TMUX.others;
    const others = ['reading', 'tmux'].map((contender) => `${round(timeOf(contender, shape))} ms`);
    report.row([SHAPES[shape].title, ...others, ...against(report, timeOf, 'tmux', shape, target), `${target}×`]);
  }
  report.heading('The same, in units of the time that only reading the PTY takes', ['output', ...columns.slice(-3)]);
  for (const shape of shapes) {
    const cells = BACKENDS.map((backend) => {
      const ratio = timeOf(backend, shape) / timeOf('reading', shape);
      return `${ratio.toFixed(1)}×${report.verdict(ratio <= AGAINST_READING * allowance(backend))}`;
    });
    report.row([SHAPES[shape].title, ...cells, `at most ${AGAINST_READING}×`]);
  }
}

/** One round, since the built-in terminal takes so long. */
export async function builtIn(editor, report) {
  const shapes = ['coloured', 'chinese'];
  const timeOf = await timeShapes(editor, 1, shapes, ['built-in', ...BACKENDS]);
  const columns = ['output', 'built-in', 'in memory', 'in the keeper', 'target'];
  report.heading('cat of 20 MB until the prompt and the history show, against the built-in terminal', columns);
  for (const shape of shapes) {
    const ours = against(report, timeOf, 'built-in', shape, AGAINST_BUILT_IN);
    report.row([SHAPES[shape].title, `${round(timeOf('built-in', shape))} ms`, ...ours, `${AGAINST_BUILT_IN}×`]);
  }
}
