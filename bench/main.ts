// npm run bench -- [measure ...] [--rounds N]

import { execFileSync } from 'node:child_process';
import { cpus, totalmem } from 'node:os';
import { parseArgs } from 'node:util';
import { launchEditor } from '../test/support/editor';
import { cleanUpShells } from '../test/support/shells';
import { attach } from './attach';
import { builtIn, floods } from './floods';
import { longLine, search, stalls } from './history';
import { ending, looks, watchdog } from './processes';
import { reading } from './reading';
import { records } from './records';
import { Report } from './report';
import { cpu, cycles, eventLoop, memory } from './resources';
import { restartOn } from './restart-on';
import { busy, ports, restart, startAll } from './runs';
import { SHAPES } from './shapes';
import { echo, interrupt, open, reopen } from './speed';
import { endEverything, PROMPT, TMUX_CONF } from './terminals';
import { watchers } from './watchers';

const WITHOUT_EDITOR = { ending, watchdog, looks, watchers, ports, restart, busy, attach, restartOn };
const IN_EDITOR = {
  floods,
  builtIn,
  interrupt,
  echo,
  open,
  reopen,
  cpu,
  eventLoop,
  memory,
  cycles,
  records,
  search,
  stalls,
  longLine,
  reading,
  startAll,
};
const DEFAULT_ROUNDS = 3;

async function startEditor() {
  const editor = await launchEditor({
    homeFiles: { '.bashrc': `PS1='${PROMPT}'\n`, '.tmux.conf': TMUX_CONF },
    files: { 'alpha/coloured.txt': SHAPES.coloured.make() },
    userSettings: {
      'operatorTerminal.maxTerminalsPerWorkspace': 500,
      'terminal.integrated.confirmOnKill': 'never',
      // The editor's own scan for listening ports takes about 3% of a core in the extension host.
      'remote.autoForwardPortsSource': 'output',
    },
  });
  const versions = await editor.inHost((vscode) => `VS Code ${vscode.version}, Node ${process.versions.node}`);
  console.log(`\n${editor.kind}: ${versions}, Chromium ${editor.page.context().browser().version()}`);
  return editor;
}

/** A measure that breaks counts as a missed target, and the others still run. */
async function attempt(report, name, measure) {
  const startedAt = performance.now();
  try {
    await measure();
    console.error(`(${name} took ${Math.round((performance.now() - startedAt) / 1000)} s)`);
    return true;
  } catch (error) {
    console.error(error);
    report.figure(name, 'broke', 'to finish', false);
    return false;
  }
}

async function measureInEditor(report, names, rounds) {
  const editor = await startEditor();
  try {
    for (const name of names) {
      if (!(await attempt(report, name, () => IN_EDITOR[name](editor, report, rounds)))) {
        console.error(`Screenshot: ${await editor.screenshot(`bench-${name}`)}`);
        await editor.press('Escape');
        await endEverything(editor);
      }
      await editor.updateSettings({
        'terminal.integrated.scrollback': undefined,
        'operatorTerminal.scrollbackMaxBytes': undefined,
      });
    }
  } finally {
    await editor.dispose();
  }
}

async function main() {
  const { values, positionals } = parseArgs({ options: { rounds: { type: 'string' } }, allowPositionals: true });
  const all = Object.keys({ ...WITHOUT_EDITOR, ...IN_EDITOR });
  const names = positionals.length > 0 ? positionals : all;
  const unknown = names.find((name) => !all.includes(name));
  if (unknown) throw new Error(`There is no measure "${unknown}". Choose from: ${all.join(', ')}`);

  const tmux = execFileSync('tmux', ['-V'], { encoding: 'utf8' }).trim();
  console.log(`${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, ${tmux}`);
  const report = new Report();
  const rounds = Number(values.rounds ?? DEFAULT_ROUNDS);
  for (const name of names.filter((name) => name in WITHOUT_EDITOR)) {
    await attempt(report, name, () => WITHOUT_EDITOR[name](report, rounds));
  }
  await cleanUpShells();
  const inEditor = names.filter((name) => name in IN_EDITOR);
  if (inEditor.length > 0) await measureInEditor(report, inEditor, rounds);
  console.error(`\n${report.missed} targets missed, in ${Math.round(process.uptime())} s`);
  return report.missed > 0 ? 1 : 0;
}

// A measure that broke may have left sessions, which would keep this process alive. The watchdog ends them.
main().then(process.exit, (error) => {
  console.error(error);
  process.exit(1);
});
