import assert from 'node:assert/strict';
import { OpenPrompt } from '../../../src/core/feed/open-prompt';
import { makeScreen } from '../../support/emulator';

const osc = (...bodies) => bodies.map((body) => `\x1b]${body}\x07`).join('');

describe('what a screen tells its session', () => {
  it('has prompts and commands in order, with a line that grows while it runs', () => {
    const { write, heard } = makeScreen();
    write(osc('633;A', '633;B', '633;E;a\\x3b b;key', '633;C', '633;E;a\\x3b b\\x0ac;key', '633;D;3', '133;A'));
    assert.deepEqual(heard.commands, [
      { kind: 'prompt' },
      { kind: 'prompt' },
      { kind: 'start', line: 'a; b', nonce: 'key' },
      { kind: 'line', line: 'a; b\nc', nonce: 'key' },
      { kind: 'finish', line: 'a; b\nc', status: 3 },
      { kind: 'prompt' },
    ]);
  });

  it('has the directory, however the shell reports it', () => {
    const { write, heard } = makeScreen();
    write(osc('633;P;Cwd=/a\\x3bb', '7;file://host/a%20b', '7;file:///C:/100%', '1337;CurrentDir=/c', '9;9;"C:\\d"'));
    assert.deepEqual(
      heard.commands.map(({ path }) => path),
      ['/a;b', '/a b', 'C:/100%', '/c', 'C:\\d'],
    );
  });

  it('has notifications, which reach neither a tab nor a repaint, but not ConEmu’s commands', () => {
    const { screen, write, heard } = makeScreen();
    const [{ forTab }] = write(osc('9;one', '777;notify;two;', '99;;three', '9;4;1;50', '9;40 tests failed'));
    assert.deepEqual(heard.notifications, ['9;one', '777;notify;two;', '99;;three', '9;40 tests failed']);
    assert.equal(forTab.replaceAll('\0', ''), osc('9;4;1;50'));
    assert.doesNotMatch(screen.replay(), /one|two|three|failed/);
  });

  it('has the last lines with text on the screen that is showing', () => {
    const { screen, write } = makeScreen(10, 5);
    write('one\r\ntwo wraps here\r\n\r\n');
    assert.deepEqual([screen.lastLines(1), screen.lastLines(9)], [['two wraps here'], ['one', 'two wraps here']]);
    write('\x1b[?1049hpage');
    assert.deepEqual(screen.lastLines(9), ['page']);
  });
});

describe('a tab’s open prompt', () => {
  it('is closed with an empty command, unless a command has started since', () => {
    const prompt = new OpenPrompt();
    assert.equal(prompt.close(), '');
    prompt.handleSent(osc('633;D;0', '633;A', '633;B'));
    prompt.handleSent('typed');
    assert.equal(prompt.close(), osc('633;C', '633;E;', '633;D'));
    prompt.handleSent(osc('633;E;typed', '633;C'));
    assert.equal(prompt.close(), '');
  });
});
