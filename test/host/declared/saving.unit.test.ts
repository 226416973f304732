import assert from 'node:assert/strict';
import { sessionsToSave } from '../../../src/host/declared/saving';

const stateOf = (fields) => ({
  jobs: [],
  shell: '/bin/bash',
  currentDirectory: '/shop',
  commandStartedAt: fields.command && 1,
  ...fields,
});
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

  it('writes no value of a variable that the line sets, and names the variables', () => {
    const cases = [
      ['TOKEN=secret npm start', 'npm start', 'TOKEN'],
      [`A="secret \\" ; it's" B='secret \\' C=$(cat "secret )") D=\\ secret make X=1`, 'make X=1', 'A,B,C,D'],
      ['cd web && A=secret npm start | B=secret tee log', 'cd web && npm start | tee log', 'A,B'],
      ['sudo -u me env -i A=secret serve 2>&1 &', 'sudo -u me env -i serve 2>&1 &', 'A'],
      ['export A=secret B=secret && serve', 'serve', 'A,B'],
      ['A=secret; (B=secret serve)', '(serve)', 'A,B'],
      ['A=secret \\\n  B=secret \\\n  serve', 'serve', 'A,B'],
      ['set -x A secret; B=(cat secret) serve', 'serve', 'A,B'],
      ['$env:A = "secret"; $env:B="secret"; serve', 'serve', 'A,B'],
      ['A=$(sleep 9; echo secret)', undefined, 'A'],
      ['set -euo pipefail; serve --mode=a "b; C=1" ;', 'set -euo pipefail; serve --mode=a "b; C=1" ;', ''],
    ];
    for (const [line, command, names] of cases) {
      const [{ entry, variables }] = sessionsToSave([stateOf({ command: line, restartLine: line })], [], '/shop').saved;
      assert.deepEqual([entry.command, variables.join()], [command, names]);
      assert.doesNotMatch(JSON.stringify(entry), /secret/);
    }
  });

  it('writes a variable in the place of a secret in an argument, and names the variable', () => {
    const cases = [
      ['serve --password=hunter2 -v', 'serve --password="${PASSWORD:?}" -v', 'PASSWORD'],
      [`serve --api-key '$hunter2 x' | tee log`, 'serve --api-key "${API_KEY:?}" | tee log', 'API_KEY'],
      ['A=hunter2 psql postgres://me:hunter2@db/shop', 'psql "${POSTGRES_URL:?}"', 'A,POSTGRES_URL'],
      [`serve --db='redis://:hunter2@db?a=1&b=2'`, 'serve --db="${REDIS_URL:?}"', 'REDIS_URL'],
      ['docker run -e "DB_PASS=hunter2" db', 'docker run -e DB_PASS="${DB_PASS:?}" db', 'DB_PASS'],
      [
        'a --token=hunter2 && b --token=hunter22',
        'a --token="${TOKEN:?}" && b --token="${TOKEN_2:?}"',
        'TOKEN,TOKEN_2',
      ],
      ['serve --token=hunter2', 'serve --token="$TOKEN"', 'TOKEN', '/usr/bin/fish'],
      ['serve -Token hunter2', 'serve -Token "$env:TOKEN"', 'TOKEN', 'pwsh'],
      ['serve --token=hunter2', 'serve --token="%TOKEN%"', 'TOKEN', 'cmd.exe'],
      ...[
        'serve --token=$T --secret "$(cat file)" postgres://me:$PW@db http://localhost:3000/@me ssh://git@host',
        'serve --password-file=a --max-tokens 9 --no-password db --bypass x --token= --secret "" --password -v',
        `make token all --password > log; sh -c 'TOKEN=$T serve'; play --ask-pass site.yml`,
      ].map((line) => [line, line, '']),
    ];
    for (const [line, command, names, shell = '/bin/bash'] of cases) {
      const state = stateOf({ command: line, restartLine: line, shell });
      const [{ entry, variables }] = sessionsToSave([state], [], '/shop').saved;
      assert.deepEqual([entry.command, variables.join()], [command, names]);
    }
  });

  it('passes over a declared session, whatever it is called now', () => {
    const states = [{ name: 'mine', declared: { name: 'web' } }, { name: 'db' }].map(stateOf);
    assert.deepEqual(sessionsToSave(states, [{ name: 'web' }, { name: 'db' }], '/shop'), {
      saved: [],
      declaredAlready: ['mine', 'db'],
    });
  });
});
