import assert from 'node:assert/strict';
import { Activity } from '../../../src/core/shell/activity';

const job = (commandLine) => ({ group: 7, program: commandLine.split(' ')[0], commandLine });

function follow({ trustsPrompt = false, command = undefined } = {}) {
  const results = [];
  const spec = { nonce: 'secret', command, launch: { directory: '/start' } };
  const activity = new Activity(spec, (result) => results.push(result), trustsPrompt);
  const look = (seen = {}) => {
    activity.handleProcesses(seen ? { otherJobs: [], image: 'bash', ...seen } : undefined);
    return activity.state;
  };
  const mark = (kind, fields = {}) => activity.handleMark({ kind, ...fields });
  return { activity, results, look, mark };
}

describe('The states of an activity', () => {
  it('go from the prompt through a command and back, and change only at a look', () => {
    const { activity, look, mark } = follow();
    mark('prompt');
    assert.equal(look().status, 'idle');
    mark('start', { line: 'make', nonce: 'secret' });
    assert.equal(activity.state.status, 'idle');
    assert.deepEqual([look().status, look().command, activity.lastLine.line], ['busy', 'make', 'make']);
    mark('finish', { status: 2 });
    assert.deepEqual([look().status, look().command, look().lastCommand.status], ['idle', undefined, 2]);
  });

  it('are unknown when the processes cannot be seen, except at a marked prompt on Windows', () => {
    const statuses = [false, true].map((trustsPrompt) => {
      const { look, mark } = follow({ trustsPrompt });
      const unmarked = look(null).status;
      mark('prompt');
      return [unmarked, look(null).status];
    });
    assert.deepEqual(statuses, [
      ['unknown', 'unknown'],
      ['unknown', 'idle'],
    ]);
  });

  it('stay busy when output fakes a prompt in the middle of a job', () => {
    const { look, mark } = follow();
    mark('prompt');
    const { status, isAtPrompt } = look({ foreground: job('vim notes') });
    assert.deepEqual([status, isAtPrompt], ['busy', false]);
  });

  it('drop a command that replaced the shell', () => {
    const { activity, look, mark } = follow();
    look();
    mark('start', { line: 'again', nonce: 'secret' });
    const { status, command } = look({ image: 'zsh' });
    assert.deepEqual([status, command, activity.lastLine], ['idle', undefined, undefined]);
  });

  describe('when a snapshot shows what a line did before its mark has been read', () => {
    it('keep the directory in which the line was entered, or typed ahead', () => {
      for (const isTypedAhead of [false, true]) {
        const { activity, look, mark } = follow();
        if (isTypedAhead) activity.handleEnter();
        mark('directory', { path: '/project' });
        mark('prompt');
        if (!isTypedAhead) activity.handleEnter();
        look({ directory: '/project/web' });
        mark('start', { line: 'cd web && serve', nonce: 'secret' });
        assert.deepEqual([activity.lastLine.directory, look().currentDirectory], ['/project', '/project/web']);
      }
    });

    it('still believe a snapshot from before Enter, and not what output claimed', () => {
      const { activity, look, mark } = follow();
      mark('prompt');
      mark('directory', { path: '/forged' });
      look({ directory: '/project' });
      activity.handleEnter();
      mark('start', { line: 'serve', nonce: 'secret' });
      assert.equal(activity.lastLine.directory, '/project');
    });

    it('notice that the line replaced the shell', () => {
      const { activity, look, mark } = follow();
      mark('prompt');
      look();
      activity.handleEnter();
      look({ image: 'zsh' });
      mark('start', { line: 'exec zsh', nonce: 'secret' });
      assert.equal(look({ image: 'zsh' }).status, 'idle');
    });
  });

  it('give a shell without marks results with no status, but none for its start-up files', () => {
    const { activity, look, results } = follow();
    for (const line of ['nvm use', 'make all']) {
      look({ foreground: job(line) });
      look();
      activity.handleEnter();
    }
    assert.deepEqual(
      results.map(({ line, status }) => [line, status]),
      [['make all', undefined]],
    );
  });

  it('restart only a line with the nonce, else the declared one', () => {
    const { activity, look, mark } = follow({ command: { line: 'declared', submit: true } });
    const after = (kind, line, nonce) => (mark(kind, { line, nonce }), look(), activity.lastLine.line);
    assert.equal(after('start', 'one', 'secret'), 'one');
    assert.equal(after('line', 'forged', 'guess'), 'one');
    assert.equal(after('line', 'one\ntwo', 'secret'), 'one\ntwo');
    assert.equal(after('start', 'forged', undefined), 'declared');
    assert.equal(after('start', 'a\x1b[201~b', 'secret'), 'declared');
  });
});
