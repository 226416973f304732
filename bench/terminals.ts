import { waitFor } from '../test/support/until';

export const PROMPT = 'bench$ ';
export const CONTENDERS = ['builtIn', 'memory', 'keeper'];

export async function useBackend(editor, home) {
  await editor.updateSettings({ 'operatorTerminal.keepAliveMinutes': home === 'keeper' ? 1 : 0 });
}

export async function openTerminal(editor, contender) {
  await useBackend(editor, contender);
  const command = contender === 'builtIn' ? 'workbench.action.terminal.new' : 'operatorTerminal.new';
  await editor.inHost((vscode, _, command) => vscode.commands.executeCommand(command).then(() => true), command);
  await editor.waitForText(PROMPT);
  await editor.terminal.waitForFocus();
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
 * last row with text matches `pattern`. All of it is timed in the page.
 */
export async function timeKey(editor, key, pattern) {
  await editor.page.evaluate((source) => {
    const wanted = new RegExp(source);
    globalThis.timing = new Promise((resolve, reject) => {
      setTimeout(() => reject(new Error(`No row matched ${wanted}`)), 60_000);
      let pressedAt;
      const notePress = (event) => {
        if (!['Control', 'Shift', 'Alt'].includes(event.key)) pressedAt ??= event.timeStamp;
      };
      addEventListener('keydown', notePress, true);
      const observer = new MutationObserver(() => {
        // The first only: sticky scroll has rows of its own.
        const rows = [...(document.querySelector('.terminal-wrapper.active .xterm-rows')?.children ?? [])];
        const texts = rows.map((row) => row.textContent.replaceAll('\u00a0', ' ').trimEnd());
        if (pressedAt === undefined || !wanted.test(texts.findLast(Boolean) ?? '')) return;
        observer.disconnect();
        removeEventListener('keydown', notePress, true);
        resolve(performance.now() - pressedAt);
      });
      observer.observe(document.body, { childList: true, subtree: true });
    });
  }, pattern.source);
  await editor.press(key);
  return editor.page.evaluate(() => globalThis.timing);
}

/** Runs `measure` for each contender in turn, `rounds` times, starting each round with the next one. */
export async function alternate(editor, rounds, measure, contenders = CONTENDERS) {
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
