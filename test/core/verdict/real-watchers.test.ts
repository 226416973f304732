import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, resolve } from 'node:path';
import { freePort, openDeclared, PATIENT, untilLines, untilState } from '../../support/runs';
import { describeSessions, inHome, inMemory, type Shell, until } from '../../support/sessions';
import { findTool } from '../../support/shells';

const env = {
  PATH: resolve('node_modules/.bin') + delimiter + process.env.PATH,
  NO_UPDATE_NOTIFIER: '1',
  npm_config_update_notifier: 'false',
};
const SERVES = 'console.log("up"); setInterval(() => {}, 1000);';

function save(name: string, text: string): void {
  mkdirSync(dirname(inHome(name)), { recursive: true });
  writeFileSync(inHome(name), `${text}\n`);
}

/** The states that a session's run has had, each once for as long as it lasted. */
function statesOf(shell: Shell): string[] {
  const states = shell.events('changed').flatMap(({ state }) => state.run?.state ?? []);
  return states.filter((state, index) => state !== states[index - 1]);
}

/** Checks the states since the run began, once the event for the present one has come. */
async function assertStates(shell: Shell, expected: string[]): Promise<void> {
  await until(() => statesOf(shell).at(-1) === shell.state.run?.state, 'the last change to be told');
  const states = statesOf(shell);
  assert.deepEqual(states.slice(states.indexOf('running')), expected);
}

function untilCause(shell: Shell, cause: RegExp): Promise<unknown> {
  const explain = () => [shell.state.run, shell.output.slice(-600)];
  return until(() => cause.test(shell.state.run?.problem?.cause ?? ''), `the cause ${cause}`, explain);
}

describeSessions('Real watchers', () => {
  it('tsc, declared and through npm run, is broken until it is mended, and only then ready', async () => {
    const compilerOptions = { noEmit: true, types: [], lib: ['es5'], skipLibCheck: true };
    save('tsconfig.json', JSON.stringify({ compilerOptions, files: ['a.ts'] }));
    save('package.json', JSON.stringify({ scripts: { types: 'tsc --watch' } }));
    save('a.ts', 'export const a: number = "x", b: string = 1;');
    const user = inMemory();
    const types = await openDeclared(user, { name: 'types', command: 'npm run types', env });
    const after = await openDeclared(user, { name: 'after', command: 'echo ran >> log', dependsOn: ['types'] });
    await untilCause(types, /^a\.ts:1:14 - error TS2322/);
    const { state, problem } = types.state.run!;
    assert.deepEqual([state, problem?.kind, problem?.count], ['broken', 'errors', 2]);
    assert.equal(after.state.run?.state, 'waiting');

    save('a.ts', 'export const a: number = 1;');
    await untilState(types, 'running');
    await untilLines('log', 1, after);
  });

  it('nodemon, typed by hand, stays broken through a save that crashes again', async () => {
    save('app.js', SERVES);
    const user = inMemory();
    const shell = await user.integrated('bash', { env });
    await shell.run('nodemon app.js', /^up/m);
    // nodemon starts its program before it watches, so the first save is repeated until it is seen.
    const saving = setInterval(() => save('app.js', 'throw new Error("bad job");'), 500);
    await shell.sees('restarting').finally(() => clearInterval(saving));
    await untilCause(shell, /^Error: bad job$/);
    save('app.js', 'throw new RangeError("worse job");');
    await untilCause(shell, /^RangeError: worse job$/);
    save('app.js', SERVES);
    await untilState(shell, 'running');
    await user.backend.stop(shell.id, PATIENT);
    await untilState(shell, 'stopped');
    await assertStates(shell, ['running', 'broken', 'running', 'stopping', 'stopped']);
  });

  it('tsx is crashed from its first start until it runs again, and then again [slow]', async () => {
    save('api.ts', 'missing();');
    const api = await openDeclared(inMemory(), { name: 'api', command: 'tsx watch api.ts', env });
    await untilCause(api, /^ReferenceError: missing is not defined$/);
    assert.equal(api.state.run?.problem?.kind, 'crashed');
    save('api.ts', `console.error(new Error("one request")); ${SERVES}`);
    await untilState(api, 'running');
    save('api.ts', 'import "./gone";');
    await untilCause(api, /^Error: Cannot find module '\.\/gone'$/);
    await assertStates(api, ['running', 'broken', 'running', 'broken']);
  });

  it('a script that waits for changes is crashed with its program, and a server or a worker is not with its job [slow]', async () => {
    const RUNS = `const run = () => require('child_process').spawn(process.execPath, ['job.js'], { stdio: 'inherit' });`;
    save('job.js', 'missing();');
    save('server.js', `${RUNS} require('net').createServer().listen(0, '127.0.0.1', run);`);
    save('dev.js', `${RUNS} require('fs').watchFile('job.js', { interval: 100 }, run); run();`);
    save('worker.js', `${RUNS} setInterval(() => {}, 1000); run();`);
    save('library.js', `module.exports = (run) => require('fs').watch('job.js', run);`);
    save('tool.js', `${RUNS} require('./library')(run); run();`);
    const user = inMemory();
    const worker = await openDeclared(user, { name: 'worker', command: 'node worker.js', env });
    await worker.sees('Node.js v');
    const server = await openDeclared(user, { name: 'server', command: 'node server.js', env });
    await server.sees('Node.js v');
    // The later trace has its verdict later, so by then the others have had theirs.
    const dev = await openDeclared(user, { name: 'dev', command: 'node dev.js', env });
    await untilCause(dev, /^ReferenceError/);
    if (process.platform === 'linux') {
      await untilCause(await openDeclared(user, { name: 'tool', command: 'node tool.js', env }), /^ReferenceError/);
    }
    save('job.js', SERVES);
    await untilState(dev, 'running');
    assert.ok(!statesOf(server).includes('broken'));
    assert.ok(!statesOf(worker).includes('broken'));
  });

  it('Vite is broken through the save of a style sheet, until the module is mended [slow]', async () => {
    save('main.ts', 'import "./style.css"; import "./a"; import.meta.hot.accept();');
    save('style.css', 'a {}');
    save('a.ts', 'export const a = 1;');
    save('b.ts', 'const = 2;');
    const port = await freePort();
    const web = await openDeclared(inMemory(), { name: 'web', command: `vite --host 127.0.0.1 --port ${port}`, env });
    const request = (file: string) => fetch(`http://127.0.0.1:${port}/${file}`).then((response) => response.text());
    const update = async (file: string, text: string, says: RegExp) => {
      const from = web.output.length;
      save(file, text);
      await until(() => says.test(web.output.slice(from)), `${says}`);
    };
    await web.sees('ready in');
    for (const file of ['main.ts', 'style.css', 'a.ts']) await request(file);
    await update('a.ts', 'const = 1;', /hmr update.*main\.ts/);
    await request('a.ts');
    await untilCause(web, /^a\.ts:1:6: ERROR/);
    await update('style.css', 'b {}', /hmr update.*style\.css/);
    await request('b.ts');
    // Vite names only main.ts, which accepts the update.
    await update('a.ts', 'export const a = 3;', /hmr update.*main\.ts/);
    await untilCause(web, /^b\.ts:1:6: ERROR/);
    save('b.ts', 'export const b = 2;');
    await untilState(web, 'running');
    await assertStates(web, ['running', 'broken', 'running']);
  });

  it('turbo has a verdict for each task, on the terminals that it opens [slow]', async () => {
    const compilerOptions = { noEmit: true, types: [], lib: ['es5'], skipLibCheck: true };
    const files = {
      'package.json': { name: 'shop', packageManager: 'npm@10.0.0', workspaces: ['ui', 'api'] },
      'package-lock.json': { lockfileVersion: 3, packages: {} },
      'turbo.json': { remoteCache: { enabled: false }, tasks: { dev: { cache: false, persistent: true } } },
      'ui/package.json': { name: '@acme/ui', scripts: { dev: 'tsc --watch' } },
      'ui/tsconfig.json': { compilerOptions, files: ['a.ts'] },
      'api/package.json': { name: '@acme/api', scripts: { dev: 'tsx watch api.ts' } },
    };
    for (const [name, value] of Object.entries(files)) save(`shop/${name}`, JSON.stringify(value));
    save('shop/ui/a.ts', 'export const a: number = "x";');
    save('shop/api/api.ts', SERVES);
    const dev = await openDeclared(inMemory(), {
      name: 'dev',
      command: 'turbo run dev --no-daemon --env-mode loose',
      directory: inHome('shop'),
      env: { ...env, TURBO_TELEMETRY_DISABLED: '1', TURBO_NO_UPDATE_NOTIFIER: '1' },
    });
    await untilCause(dev, /^a\.ts.1.14.+ error TS2322/);
    await dev.sees(/api:dev:.*up\r/);
    save('shop/api/api.ts', 'missing();');
    await untilCause(dev, /^ReferenceError: missing is not defined$/);
    save('shop/api/api.ts', SERVES);
    await untilCause(dev, /error TS2322/);
    save('shop/ui/a.ts', 'export const a: number = 1;');
    await untilState(dev, 'running');
    await assertStates(dev, ['running', 'broken', 'running']);
  });

  it("a log of a watcher's errors breaks neither a pager nor tail", async () => {
    save('tsc.log', '9:36:05 PM - Found 1 error. Watching for file changes.');
    save('app.js', 'throw new Error("bad job");');
    const user = inMemory();
    const viewers: Shell[] = [];
    for (const command of [`${findTool('less')} -X tsc.log`, 'tail -f tsc.log']) {
      viewers.push(await user.integrated('bash'));
      await viewers.at(-1)!.run(command, 'Found 1 error');
    }
    // A tool that speaks later has its verdict later, so by then the others have had theirs.
    const control = await user.integrated('bash', { env });
    await control.write('nodemon app.js\r');
    await untilState(control, 'broken');
    assert.deepEqual(viewers.map(statesOf), [['running'], ['running']]);
  });
});
