import { findEditor, webEditor } from './editors.mjs';
import { ensureChromium } from './programs.mjs';

/** The environment for a program that uses test/support/editor.ts. It is read in test/support/setup.ts. */
export async function harnessEnvironment(editor, vsix) {
  const setup = { editor, vsix };
  if (editor.kind !== 'desktop') {
    const otherKind = editor.kind === 'code-server' ? 'openvscode-server' : 'code-server';
    setup.otherEditor = await webEditor(otherKind);
    setup.chromium = await ensureChromium();
  }
  return { ...process.env, OPERATOR_TERMINAL_SETUP: JSON.stringify(setup) };
}

/** The same, for a program that drives the workbench in a browser. */
export async function browserEnvironment(choice, vsix) {
  return harnessEnvironment(await findEditor({ choice, web: true }), vsix);
}
