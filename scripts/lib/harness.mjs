import { findEditor } from './editors.mjs';
import { ensureChromium } from './programs.mjs';

/** The environment for a program that uses test/support/editor.ts. It is read in test/support/setup.ts. */
export async function harnessEnvironment(editor, vsix) {
  const chromium = editor.kind === 'desktop' ? undefined : await ensureChromium();
  return { ...process.env, OPERATOR_TERMINAL_SETUP: JSON.stringify({ editor, vsix, chromium }) };
}

/** Like harnessEnvironment, with an editor whose workbench a browser can drive. */
export async function browserEnvironment(choice, vsix) {
  return harnessEnvironment(await findEditor({ choice, web: true }), vsix);
}
