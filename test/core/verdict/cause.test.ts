import assert from 'node:assert/strict';
import { causeOf } from '../../../src/core/verdict/cause';

/** The last lines of failed commands. The cause has `→` before it. */
const FAILURES = {
  'a Node server whose port is taken': `
          throw er; // Unhandled 'error' event
          ^
    →Error: listen EADDRINUSE: address already in use 127.0.0.1:45003
        at Server.setupListenHandle [as _listen2] (node:net:1908:16)
    Emitted 'error' event on Server instance at:
        at process.processTicksAndRejections (node:internal/process/task_queues:82:21) {
      code: 'EADDRINUSE',
      errno: -98,
    }
    Node.js v20.20.2
    npm error Lifecycle script \`api\` failed with error:
    npm error command failed`,
  'a database error in Node': `
    →error: database "shop" does not exist
        at Parser.parseErrorMessage (/shop/node_modules/pg-protocol/dist/parser.js:285:98) {
      severity: 'FATAL',
    }`,
  'a chain of Python exceptions': `
    KeyError: 'job'
    During handling of the above exception, another exception occurred:
    Traceback (most recent call last):
      File "/shop/worker.py", line 4, in <module>
        raise ValueError("bad job")
    →ValueError: bad job
    [ERROR] Worker failed to boot.`,
  'a missing program': `
    > shop@1.0.0 dev
    > vitte
    →sh: 1: vitte: not found`,
  'a missing script': `
    →npm error Missing script: "zz"
    npm error
    npm error To see a list of scripts, run:
    npm error A complete log of this run can be found in: /home/a/.npm/_logs/debug-0.log`,
  'a compiler under make': `
    x.c: In function ‘main’:
    →x.c:1:20: error: ‘y’ undeclared (first use in this function)
        1 | int main(){ return y; }
          |                    ^
    make: *** [Makefile:2: all] Error 1`,
  psql: `
    →psql: error: connection to server at "127.0.0.1", port 5432 failed: Connection refused
    \tIs the server running on that host and accepting TCP/IP connections?`,
  'a failure long after an error that was survived': `
    TypeError: x is not a function${'\nGET / 200'.repeat(20)}
    →bash: ./deploy: Permission denied`,
};

describe('The cause of a failure', () => {
  for (const [name, text] of Object.entries(FAILURES)) {
    it(`is found for ${name}`, () => {
      assert.equal(causeOf(text.replace('→', '').split('\n')), /→(.*)/.exec(text)![1]);
    });
  }

  it("leaves out a log's time stamp", () => {
    const lines = ['FATAL:  could not create any TCP/IP sockets', 'LOG:  database system is shut down'];
    const log = lines.map((line) => `2026-01-05 09:41:00.123 UTC [812] ${line}`);
    assert.equal(causeOf(log), 'FATAL: could not create any TCP/IP sockets');
  });

  it('is the message of a Rust panic', () => {
    const lines = ["thread 'main' (31466) panicked at m.rs:1:35:", 'bad job', 'note: run with `RUST_BACKTRACE=1`'];
    assert.equal(causeOf(lines), 'panic: bad job');
  });

  it('is none when no line reads like one', () => {
    assert.equal(causeOf([]), undefined);
    assert.equal(causeOf(['Listening on 3000', 'Found 0 errors.', '', 'Node.js v20.20.2']), undefined);
  });

  it('is one short line without control characters', () => {
    assert.equal(causeOf([`Error: \x07${'🎉'.repeat(500)}`]), `Error: ${'🎉'.repeat(152)}…`);
  });
});
