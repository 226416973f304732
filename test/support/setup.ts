// What `npm test` or `npm run bench` found and built for this run (scripts/lib/harness.mjs).

export type EditorKind = 'code-server' | 'openvscode-server';

export interface EditorProgram {
  kind: EditorKind | 'desktop';
  label: string;
  command: string[];
}

export function setup(): { editor: EditorProgram; chromium: string; vsix: string } {
  const json = process.env.OPERATOR_TERMINAL_SETUP;
  if (!json) throw new Error('No editor was set up. Run this through `npm test -- ui` or `npm run bench`.');
  return JSON.parse(json);
}
