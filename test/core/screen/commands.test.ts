import assert from 'node:assert/strict';
import { CommandLines } from '../../../src/core/feed/command-lines';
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

describe('the command lines that a tab is sent', () => {
  const prompt = osc('633;A', '633;B');
  const correct = (...outputs) => {
    const lines = new CommandLines();
    return outputs.map((output) => lines.correct(output)).at(-1);
  };

  it('come again after each start, also the second one of fish 4', () => {
    const line = '633;E;a\\x3b $&;key';
    assert.equal(correct(prompt, osc(line), `${osc('633;C')}out`), `${osc('633;C', line)}out`);
    assert.equal(correct(prompt, osc(line, '633;C'), '\x1b]133;C;url\x1b\\'), `\x1b]133;C;url\x1b\\${osc(line)}`);
  });

  it('are empty when the shell reported none, and never an earlier one', () => {
    const earlier = prompt + osc('633;E;earlier;key', '633;C');
    for (const between of [osc('633;D;0') + prompt, prompt, osc('633;D;0', '633;EnvJson;{}')]) {
      assert.equal(correct(earlier, between, osc('633;C')), osc('633;C', '633;E;'));
    }
  });

  it('are empty for a prompt that is abandoned or repainted', () => {
    assert.equal(correct(prompt, 'typed', osc('633;D')), osc('633;C', '633;E;', '633;D'));
    const lines = new CommandLines();
    assert.equal(lines.close(), '');
    lines.correct(prompt);
    assert.equal(lines.correct(lines.close()), osc('633;C', '633;E;', '633;D'));
    lines.correct(prompt + osc('633;E;typed', '633;C'));
    assert.deepEqual([lines.close(), lines.correct(osc('633;D;0'))], ['', osc('633;D;0')]);
  });
});
