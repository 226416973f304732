import type { Terminal } from '@xterm/headless';
import type { JSHandle, Page } from 'playwright-core';
import { waitFor, type WaitOptions } from './until';

// These three run in the page.

function wrappersOnShow(): Element[] {
  return [...document.querySelectorAll('.terminal-wrapper.active')].filter((element) => {
    const { width, height } = element.getBoundingClientRect();
    return width > 0 && height > 0 && element.checkVisibility({ visibilityProperty: true });
  });
}

function chooseTerminal(wrappers: Element[], index: number | undefined): Terminal | undefined {
  const focused = wrappers.find((element) => element.contains(document.activeElement));
  return (index === undefined ? (focused ?? wrappers.at(-1)) : wrappers[index])?.xterm;
}

function textOf({ buffer: { active } }: Terminal): string {
  let text = '';
  for (let y = 0; y < active.length; y++) {
    const continues = active.getLine(y + 1)?.isWrapped;
    text += active.getLine(y)!.translateToString(true) + (continues ? '' : '\n');
  }
  return text.replace(/\n+$/, '');
}

/**
 * A terminal on show in the workbench, read through its xterm.js instance. It is looked up anew for every call:
 * the one at `index` in the page, or else the one with the focus, or else the last.
 */
export class TerminalView {
  constructor(
    private readonly page: Page,
    private readonly index?: number,
  ) {}

  /** How many terminals are on show: 0 with the panel hidden, 2 after a split. */
  count(): Promise<number> {
    return this.page.evaluate(`(${wrappersOnShow})().length`);
  }

  /** Runs in the page, so `callback` cannot use the test's variables. Waits for a terminal to be on show. */
  async evaluate<Result, Arg = undefined>(callback: (xterm: Terminal, arg: Arg) => Result, arg?: Arg) {
    const xterm = await this.handle();
    try {
      return (await xterm.evaluate(callback, arg)) as Awaited<Result>;
    } finally {
      await xterm.dispose();
    }
  }

  /** The xterm.js instance itself, for measurements that cannot afford the look-up. */
  async handle(options?: WaitOptions): Promise<JSHandle<Terminal>> {
    const find = async () => {
      const handle = await this.page.evaluateHandle<Terminal>(this.lookUp);
      return (await handle.evaluate((xterm) => xterm !== undefined)) && handle;
    };
    return waitFor(find, 'a terminal to be on show', options);
  }

  /** History and screen, with wrapped rows joined and no blank lines at the end. */
  async lines(): Promise<string[]> {
    const text = await this.text();
    return text ? text.split('\n') : [];
  }

  async text(): Promise<string> {
    return (await waitFor(() => this.read(), 'a terminal to be on show')).text;
  }

  /** The screen alone, one string for each row. */
  screen(): Promise<string[]> {
    return this.evaluate(({ rows, buffer: { active } }) =>
      Array.from({ length: rows }, (_, y) => active.getLine(active.baseY + y)!.translateToString(true)),
    );
  }

  size(): Promise<{ columns: number; rows: number }> {
    return this.evaluate(({ cols, rows }) => ({ columns: cols, rows }));
  }

  /** Waits until history or screen has the text, and returns the match. */
  waitForText(wanted: string | RegExp, options?: WaitOptions): Promise<RegExpMatchArray> {
    const pattern = typeof wanted === 'string' ? new RegExp(wanted.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')) : wanted;
    const read = async () => (await this.read())?.text;
    const explain = async () => (await read())?.split('\n').slice(-40).join('\n') ?? 'no terminal on show';
    return waitFor(async () => (await read())?.match(pattern), `${wanted} in the terminal`, { explain, ...options });
  }

  /** Waits until keys would go to a terminal. It does not move the focus: that is the product's job. */
  async waitForFocus(): Promise<void> {
    const focused = this.page.locator('.terminal-wrapper.active .xterm-helper-textarea:focus');
    await waitFor(() => focused.count(), 'a terminal to have the focus');
  }

  async focus(): Promise<void> {
    await this.evaluate((xterm) => xterm.focus());
  }

  /** An expression for the page, which gives this terminal's xterm.js instance if it is on show. */
  private get lookUp(): string {
    return `(${chooseTerminal})((${wrappersOnShow})(), ${this.index})`;
  }

  /** One round trip to the page, because tests spend most of their waiting on this call. */
  private read(): Promise<{ text: string } | undefined> {
    return this.page.evaluate(`((xterm) => xterm && { text: (${textOf})(xterm) })(${this.lookUp})`);
  }
}
