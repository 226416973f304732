// npm run bench -- [measure ...] [--rounds N]

import { cpus, totalmem } from 'node:os';
import { parseArgs } from 'node:util';
import { launchEditor } from '../test/support/editor';
import { Report } from './report';
import { cpu, eventLoop, memory } from './resources';
import { cat, echo, interrupt, reopen, scrollback } from './speed';
import { PROMPT } from './terminals';

const MEASURES = { cat, interrupt, echo, reopen, cpu, eventLoop, memory, scrollback };

/** 80 bytes, as a build or a test run would print them. */
function colouredLine(number) {
  const colour = 31 + (number % 7);
  const text = `\x1b[${colour}mINFO\x1b[0m module ${number % 997} compiled \x1b[1;32mok\x1b[0m `;
  return `${`${String(number).padStart(6, '0')} ${text}`.padEnd(79, 'the quick brown fox ')}\n`;
}

async function main() {
  const { values, positionals } = parseArgs({ options: { rounds: { type: 'string' } }, allowPositionals: true });
  const unknown = positionals.find((name) => !(name in MEASURES));
  if (unknown) throw new Error(`There is no measure "${unknown}". Choose from: ${Object.keys(MEASURES).join(', ')}`);

  const editor = await launchEditor({
    homeFiles: { '.bashrc': `PS1='${PROMPT}'\n` },
    files: { 'alpha/coloured.txt': Array.from({ length: 250_000 }, (_, line) => colouredLine(line + 1)).join('') },
    userSettings: {
      'operatorTerminal.maxTerminalsPerWorkspace': 100,
      'terminal.integrated.confirmOnKill': 'never',
      // The editor's own scan for listening ports takes about 3% of a core in the extension host.
      'remote.autoForwardPortsSource': 'output',
    },
  });
  const report = new Report();
  try {
    const versions = await editor.inHost((vscode) => `VS Code ${vscode.version}, Node ${process.versions.node}`);
    const browser = `Chromium ${editor.page.context().browser().version()}`;
    console.log(`${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB`);
    console.log(`${editor.kind}: ${versions}, ${browser}`);
    for (const name of positionals.length > 0 ? positionals : Object.keys(MEASURES)) {
      await MEASURES[name](editor, report, Number(values.rounds ?? 5));
    }
  } catch (error) {
    console.error(`Screenshot: ${await editor.screenshot('bench-failed')}`);
    throw error;
  } finally {
    await editor.dispose();
  }
  console.log(`\n${report.missed} targets missed`);
  process.exitCode = report.missed > 0 ? 1 : 0;
}

main().catch((error) => {
  console.error(error);
  process.exitCode = 1;
});
