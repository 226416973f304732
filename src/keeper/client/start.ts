import { spawn } from 'node:child_process';
import { parse } from 'node:path';
import { setActiveTimeout } from '../protocol/timeout';

const START_TIMEOUT_MS = 10_000;

/** Starts a keeper on the editor's own Node, and resolves once one listens. */
export function startKeeper(script: string, storage: string): Promise<void> {
  // Options meant for the extension host, such as a debugging port, must not reach the keeper.
  const inherited = Object.entries(process.env).filter(([name]) => !/^(NODE_|VSCODE_)/.test(name));
  const child = spawn(process.execPath, [script, storage], {
    env: { ...Object.fromEntries(inherited), ELECTRON_RUN_AS_NODE: '1' },
    // The root cannot be deleted under the keeper, and on Windows the keeper would lock any other directory.
    cwd: parse(storage).root,
    detached: true,
    windowsHide: true,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  let stopWaiting: (() => void) | undefined;
  return new Promise<void>((resolve, reject) => {
    child.on('error', reject);
    // With no descriptor to spare there is no pipe, whatever the types say.
    child.stdout?.setEncoding('utf8').once('data', (line: string) => {
      if (line.trim() === 'ready') resolve();
      else reject(new Error(line.trim()));
    });
    child.on('close', (code, signal) => reject(new Error(`It exited with ${signal ?? `status ${code}`}`)));
    stopWaiting = setActiveTimeout(START_TIMEOUT_MS, () => {
      child.kill();
      reject(new Error('It did not start in time'));
    });
  }).finally(() => {
    stopWaiting?.();
    child.stdout?.destroy();
    child.unref();
  });
}
