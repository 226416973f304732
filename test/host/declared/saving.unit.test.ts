import assert from 'node:assert/strict';
import { sessionsToSave } from '../../../src/host/declared/saving';

const stateOf = (fields) => ({ jobs: [], shell: '/bin/bash', currentDirectory: '/shop', ...fields });
const ended = (restartLine, status, wasInterrupted = false) => ({
  restartLine,
  lastCommand: { status, wasInterrupted },
});

describe('Saving sessions', () => {
  it('keeps a command that runs or has just failed, and says why another is left out', () => {
    const states = [
      { command: 'make', restartLine: 'make', program: 'make' },
      { ...ended('npm start', 1), restartDirectory: '/shop' },
      { name: 'done', ...ended('ls', 0) },
      { name: 'stopped', ...ended('sleep 9', 130, true) },
      { name: 'make', ...ended(' login secret', 1) },
    ];
    assert.deepEqual(
      sessionsToSave(states.map(stateOf), [], '/shop').saved.map(({ entry, lacks }) => [
        entry.name,
        entry.command ?? lacks,
      ]),
      [
        ['done', 'idle'],
        ['stopped', 'idle'],
        ['make', 'line'],
        ['make 2', 'make'],
        ['npm', 'npm start'],
      ],
    );
  });

  it('passes over a declared session, whatever it is called now', () => {
    const states = [{ name: 'mine', declared: { name: 'web' } }, { name: 'db' }].map(stateOf);
    assert.deepEqual(sessionsToSave(states, [{ name: 'web' }, { name: 'db' }], '/shop'), {
      saved: [],
      declaredAlready: ['mine', 'db'],
    });
  });
});
