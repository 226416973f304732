import type { Page } from 'playwright-core';
import { waitFor } from './until';

export interface PickItem {
  label: string;
  description: string;
  detail: string;
  focused: boolean;
}

const INPUT = '.quick-input-widget .quick-input-box input';

/** The rows on show in the palette or a picker, from the top; none if it is closed. */
export function pickItems(page: Page): Promise<PickItem[]> {
  return page.locator('.quick-input-list .monaco-list-row:visible').evaluateAll((rows) =>
    rows
      .sort((a, b) => Number(a.dataset.index) - Number(b.dataset.index))
      .map((row) => {
        const text = (selector: string) => row.querySelector(selector)?.textContent?.trim() ?? '';
        return {
          label: text('.label-name'),
          description: text('.label-description'),
          detail: text('.quick-input-list-label-meta'),
          focused: row.classList.contains('focused'),
        };
      }),
  );
}

/** Goes down the open picker with the arrow key to the first row that matches, and presses Enter. */
export async function pick(page: Page, matches: (item: PickItem) => boolean, description: string): Promise<void> {
  await waitFor(
    async () => {
      const items = await pickItems(page);
      const wanted = items.find(matches);
      if (wanted && !wanted.focused) await page.keyboard.press('ArrowDown');
      return wanted?.focused;
    },
    `${description} in the picker`,
    { explain: () => pickItems(page) },
  );
  await page.keyboard.press('Enter');
}

/** Opens the palette and types, without running anything. */
export async function searchPalette(page: Page, text: string): Promise<void> {
  const isReady = () =>
    page.evaluate((selector) => {
      const input = document.querySelector<HTMLInputElement>(selector);
      return input === document.activeElement && input?.value === '>';
    }, INPUT);
  // In a palette that is already open, F1 keeps what was typed.
  if (await page.locator(`${INPUT}:focus`).count()) await page.keyboard.press('Escape');
  await page.keyboard.press('F1');
  await waitFor(isReady, 'the palette to open', { timeoutMs: 5000 });
  // In one piece, because the palette filters every command again at each key.
  await page.keyboard.insertText(text);
}

/** `title` is the whole label, or the part after its category. */
export async function runFromPalette(page: Page, title: string): Promise<void> {
  const isExact = ({ label }: PickItem) => label === title;
  const isInCategory = ({ label }: PickItem) => label.endsWith(`: ${title}`);
  const findMatcher = async () => {
    const items = await pickItems(page);
    const typed = await page.locator(`${INPUT}:focus`).inputValue({ timeout: 1000 });
    return typed === `>${title}` && [isExact, isInCategory].find((matcher) => items.some(matcher));
  };
  // An open palette does not learn of new commands, and a terminal that is still opening takes the focus from it.
  const matcher = await waitFor(
    async () => {
      await searchPalette(page, title);
      return waitFor(findMatcher, 'a match', { timeoutMs: 3000 });
    },
    `"${title}" in the palette`,
    { explain: () => pickItems(page) },
  );
  await pick(page, matcher, `"${title}"`);
}
