import { waitFor } from '../test/support/until';
import { BACKENDS } from './report';

export const PROMPT = 'bench$ ';
export const AT_PROMPT = /bench\$$/;
/** tmux at its fastest, with as much history as a tab. By default it starts a login shell, which reads no .bashrc. */
export const TMUX_CONF = 'set -g status off\nset -g history-limit 1000\nset -g default-command bash\n';

export async function useBackend(editor, backend) {
  await editor.updateSettings({ 'operatorTerminal.keepAliveMinutes': backend === 'keeper' ? 1 : 0 });
}

/** `contender` is a backend, `built-in`, or `tmux` inside the built-in terminal. */
export async function openTerminal(editor, contender) {
  const isOurs = BACKENDS.includes(contender);
  if (isOurs) await useBackend(editor, contender);
  const command = isOurs ? 'operatorTerminal.new' : 'workbench.action.terminal.new';
  await editor.inHost((vscode, _, command) => vscode.commands.executeCommand(command).then(() => true), command);
  await editor.waitForText(PROMPT);
  await editor.terminal.waitForFocus();
  if (contender !== 'tmux') return;
  await editor.run('exec tmux -u -S ~/tmux-$$ new-session \\; set destroy-unattached on');
  await waitForClearScreen(editor);
}

export async function waitForClearScreen(editor) {
  const text = async () => (await editor.terminal.screen()).join('').trim();
  await waitFor(async () => (await text()) === PROMPT.trim(), 'only the prompt', { explain: text });
}

export async function closeTabs(editor) {
  await editor.inHost((vscode) => vscode.window.terminals.forEach((terminal) => terminal.dispose()));
  const left = () => editor.inHost((vscode) => vscode.window.terminals.map((terminal) => terminal.name));
  await waitFor(async () => (await left()).length === 0, 'the tabs to close', { explain: left });
}

export async function endEverything(editor) {
  await editor.inHost((_, api) => Promise.all(api.list().map(({ id }) => api.close(id))));
  await closeTabs(editor);
}

/**
 * Presses a key, and returns the milliseconds from its keydown until a frame in which the terminal's
 * last row with text matches `pattern`, and its scrollback has `historyRows` rows. All of it is timed in the page.
 */
export async function timeKey(editor, key, pattern, { historyRows = 0 } = {}) {
  await editor.page.evaluate(
    ([source, historyRows]) => {
      const wanted = new RegExp(source);
      globalThis.timing = new Promise((resolve, reject) => {
        setTimeout(() => reject(new Error(`No row matched ${wanted}`)), 60_000);
        let pressedAt, frame;
        const notePress = (event) => {
          if (!['Control', 'Shift', 'Alt'].includes(event.key)) pressedAt ??= event.timeStamp;
        };
        addEventListener('keydown', notePress, true);
        const check = () => {
          // The first only: sticky scroll has rows of its own.
          const rows = [...(document.querySelector('.terminal-wrapper.active .xterm-rows')?.children ?? [])];
          const texts = rows.map((row) => row.textContent.replaceAll('\u00a0', ' ').trimEnd());
          const last = texts.findLast(Boolean);
          if (pressedAt === undefined || !wanted.test(last ?? '')) return;
          // The history can arrive with no change to what is drawn.
          if (historyRows > document.querySelector('.terminal-wrapper.active').xterm.buffer.active.baseY) {
            cancelAnimationFrame(frame);
            frame = requestAnimationFrame(check);
            return;
          }
          observer.disconnect();
          removeEventListener('keydown', notePress, true);
          resolve(performance.now() - pressedAt);
        };
        const observer = new MutationObserver(check);
        observer.observe(document.body, { childList: true, subtree: true });
      });
    },
    [pattern.source, historyRows],
  );
  await editor.press(key);
  return editor.page.evaluate(() => globalThis.timing);
}

/** Runs `measure` for each contender in turn, `rounds` times, starting each round with the next one. */
export async function alternate(editor, rounds, measure, contenders = ['built-in', ...BACKENDS]) {
  const samples = Object.fromEntries(contenders.map((contender) => [contender, []]));
  for (let round = 0; round < rounds; round++) {
    for (let turn = 0; turn < contenders.length; turn++) {
      const contender = contenders[(round + turn) % contenders.length];
      samples[contender].push(...[await measure(contender)].flat());
      await endEverything(editor);
    }
  }
  return samples;
}

/** Runs `command` in detached sessions, `count` new ones unless `ids` are given, and waits for it to finish. */
export function runInSessions(editor, command, { count = 1, ids = undefined } = {}) {
  return editor.inHost(
    async (_, api, { command, count, ids }) => {
      ids ??= await Promise.all(Array.from({ length: count }, async () => (await api.open({ columns: 120 })).id));
      for (const id of ids) {
        await new Promise((resolve) => {
          let tail = '';
          const listening = api.onDidOutput((output) => {
            if (output.id !== id || !(tail = tail.slice(-20) + output.data).includes('finished-2')) return;
            listening.dispose();
            resolve(undefined);
          });
          api.write(id, `${command}; echo finished-$((1+1))\r`);
        });
      }
      return ids;
    },
    { command, count, ids },
  );
}

/** The extension host's event-loop delays while `action` runs, in milliseconds. */
export async function delaysDuring(editor, action) {
  await editor.inHost(() => {
    globalThis.delays = require('node:perf_hooks').monitorEventLoopDelay({ resolution: 1 });
    globalThis.delays.enable();
  });
  const result = await action();
  const delays = await editor.inHost(() => {
    globalThis.delays.disable();
    return { longest: globalThis.delays.max / 1e6, p99: globalThis.delays.percentile(99) / 1e6 };
  });
  return { ...delays, result };
}
