import assert from 'node:assert/strict';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import * as vscode from 'vscode';
import { alpha, configure, IS_WINDOWS, useExtension } from '../../../support/host';
import { waitFor } from '../../../support/until';

const { executeCommand } = vscode.commands;

// The commands below are for a Unix shell, and need its marks.
for (const [backend, keepAliveMinutes] of IS_WINDOWS ? [] : Object.entries({ memory: 0, 'the keeper': 1 })) {
  describe(`Show Output, for a session in ${backend}`, () => {
    const context = useExtension();
    const root = join(alpha.fsPath, 'output');
    let id;
    const run = async (line) => {
      await context.api.write(id, `${line}\r`);
      await waitFor(() => context.info(id).lastCommand?.line === line, `${line} to finish`);
    };
    const show = async () => {
      await executeCommand('operatorTerminal.showOutput', id);
      const isOurs = (editor) => editor?.document.uri.query === id && editor;
      return waitFor(() => isOurs(vscode.window.activeTextEditor), 'the output to show');
    };

    beforeEach(async () => {
      await configure('keepAliveMinutes', keepAliveMinutes);
      ({ id } = await context.api.open({ folder: alpha }));
    });
    afterEach(async () => {
      await executeCommand('workbench.action.closeAllEditors');
      rmSync(root, { recursive: true, force: true });
    });

    it('links each file against the directory that its command ran in', async () => {
      for (const directory of ['api', 'web', 'docs']) {
        mkdirSync(join(root, directory, 'src'), { recursive: true });
        writeFileSync(join(root, directory, 'src', 'app.ts'), '');
      }
      await run('cd output/api');
      await run("printf '%s:12:5\\n' src/app.ts src/missing.ts");
      await run('cd ../web');
      await run("printf '%s(3,4)\\n' src/app.ts");
      await run('cd ..');
      await run("cd docs && printf '%s:7\\n' src/app.ts");
      const { document } = await show();
      const links = await executeCommand('vscode.executeLinkProvider', document.uri);
      const described = links.map(({ range, target }) => [
        document.getText(range),
        `${relative(root, target.fsPath)}#${target.fragment}`,
      ]);
      assert.deepEqual(described.sort(), [
        ['src/app.ts(3,4)', 'web/src/app.ts#L3,4'],
        ['src/app.ts:12:5', 'api/src/app.ts#L12,5'],
        ['src/app.ts:7', 'docs/src/app.ts#L7,1'],
      ]);
    });

    it('outlines and folds each command, with its status and duration', async () => {
      await run('seq 3');
      await run('seq 2; (exit 2)');
      const { document } = await show();
      const symbols = await executeCommand('vscode.executeDocumentSymbolProvider', document.uri);
      assert.match(
        symbols.map(({ name, detail }) => `${name}: ${detail}`).join('\n'),
        /^seq 3: finished · <?\d+ s\nseq 2; \(exit 2\): failed \(2\) · <?\d+ s$/,
      );
      const hints = await executeCommand(
        'vscode.executeInlayHintProvider',
        document.uri,
        new vscode.Range(0, 0, 99, 0),
      );
      assert.deepEqual(
        hints.map(({ label }) => label),
        symbols.map(({ detail }) => detail),
      );
      const folds = await executeCommand('vscode.executeFoldingRangeProvider', document.uri);
      const folded = folds.map(({ start, end }) => document.getText(new vscode.Range(start + 1, 0, end + 1, 0)));
      assert.deepEqual(folded, ['1\n2\n3\n', '1\n2\n']);
    });

    it('follows new output only while the cursor is at the end', async () => {
      await run('seq 3');
      const editor = await show();
      const { document } = editor;
      const shows = (pattern) =>
        waitFor(
          () => pattern.test(document.getText()) && editor.selection.active.line === document.lineCount - 1,
          `${pattern}, with the cursor at the end`,
          { explain: () => [editor.selection, document.getText().slice(-200)] },
        );
      await run('seq 200');
      await shows(/^200$/m);
      await run('seq 201 300');
      await shows(/^300$/m);
      await waitFor(() => editor.visibleRanges[0].end.line >= document.lineCount - 2, 'the end to be in view');

      await waitFor(async () => {
        await executeCommand('cursorTop');
        return editor.selection.active.line === 0;
      }, 'the cursor to move');
      await run('sleep 1; seq 301 400; sleep 1');
      assert.doesNotMatch(document.getText(), /^400$/m);
      await executeCommand('cursorBottom');
      await shows(/^400$/m);
    });
  });
}
