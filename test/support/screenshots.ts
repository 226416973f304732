import { mkdirSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Page } from 'playwright-core';

const watched = new Set<Page>();
let lastSights: Buffer[] = [];
let saving: Promise<void> = Promise.resolve();

/** Where a screenshot of this name goes. Git ignores the directory. */
export function screenshotPath(name: string): string {
  const directory = resolve('out', 'screenshots');
  mkdirSync(directory, { recursive: true });
  return resolve(directory, `${name.replace(/[^\p{L}\p{N}.]+/gu, '-').slice(0, 150)}.png`);
}

/** Has the page pictured if a test fails while it is open. */
export function watchPage(page: Page): void {
  watched.add(page);
  page.on('close', () => watched.delete(page));
}

/** A test that disposes of its editor in a `finally` has closed the page by the time mocha hears of the failure. */
export async function keepLastSights(pages: Page[]): Promise<void> {
  await saving;
  lastSights = await capture(pages);
}

export function forgetLastSights(): void {
  lastSights = [];
}

export function saveFailure(title: string): void {
  const earlier = lastSights;
  saving = Promise.all([capture([...watched]), saving]).then(([images]) => {
    for (const [index, image] of [...images, ...earlier].entries()) {
      const path = screenshotPath(`failed ${index + 1} ${title}`);
      writeFileSync(path, image);
      console.log(`      screenshot: ${path}`);
    }
  });
}

export function screenshotsSaved(): Promise<void> {
  return saving;
}

/** A page that has hung or crashed has no picture, and that must not hide the failure itself. */
async function capture(pages: Page[]): Promise<Buffer[]> {
  const images = await Promise.allSettled(pages.map((page) => page.screenshot({ timeout: 5000 })));
  return images.flatMap((image) => (image.status === 'fulfilled' ? [image.value] : []));
}
