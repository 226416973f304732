import assert from 'node:assert/strict';
import { cleanUpShells } from '../../../support/shells';
import { importOf, outputOf } from './support';

const ENV_FILES = ['.env', { path: '.env.local', required: false }];

describe('Importing a Procfile', () => {
  afterEach(cleanUpShells);
  const portsOf = async (files, options?) =>
    (await importOf({ Procfile: 'a: x\nb: y', ...files }, options)).entries.map(({ env }) => env?.PORT);

  it('gives every process its port, and names a line that it cannot read', async () => {
    const Procfile = '# note\r\n\r\nworker: rake\u00a0jobs:work \r\nweb:node index.js\r\nnonsense\r\nrelease: x';
    const { entries, problems } = await importOf({ Procfile });
    assert.deepEqual(entries, [
      { name: 'worker', command: 'rake jobs:work', env: { PORT: '5000' } },
      { name: 'web', command: 'node index.js', env: { PORT: '5100' } },
      { name: 'release', command: 'x', env: { PORT: '5200' }, manual: true },
    ]);
    assert.match(problems.join(), /^Line 5 of Procfile /);
  });

  it('counts ports from .foreman or .env, and on macOS not from 5000', async () => {
    assert.deepEqual(await portsOf({ '.env': 'BASE=3000\nPORT=${BASE}' }), [undefined, '3100']);
    assert.deepEqual(await portsOf({ '.env': 'PORT=3000', '.foreman': 'port: 4000' }), ['4000', '4100']);
    assert.deepEqual(await portsOf({}, { platform: 'osx' }), ['5001', '5101']);
    assert.match((await importOf({ Procfile: 'a: x', '.foreman': 'formation: a=2' })).losses.join(), /: formation/);
  });

  it('reads .env and then .env.local, unless the folder does', async () => {
    const { entries, take } = await importOf({ Procfile: 'a: x', '.env': 'A=1' });
    assert.deepEqual([entries[0].envFile, take(['a'], true).entries[0].envFile], [ENV_FILES, undefined]);
  });

  it('names a .env that it cannot read', async () => {
    const problemsOf = async (text) => (await importOf({ Procfile: 'a: x', '.env': text })).problems.join();
    assert.match(await problemsOf(Buffer.from('A=é', 'latin1')), /^\.env is not UTF-8/);
    assert.match(await problemsOf('A="x'), /^Line 1 of the env file \.env /);
  });

  it('runs a line as sh does, in every shell', async () => {
    const cases = [
      ['show watch[always] *.none', '[watch[always]][*.none]'],
      ['show ${DEBUG:+x} $FLAGS', '[x][-a][-b]'],
      [String.raw`show 'a\\b' "it's" =x`, String.raw`[a\\b][it's][=x]`],
      ['A=1 && show -p $PORT', '[-p][5000]'],
      ['A=1 show "a b" -p $PORT && show 2', '[a b][-p][5000][2]'],
    ];
    for (const [line, output] of cases) {
      const [{ command, env }] = (await importOf({ Procfile: `a: ${line}` })).entries;
      assert.equal(outputOf(command, { DEBUG: '1', FLAGS: '-a -b', ...env }), output, command);
    }
  });
});

describe('Importing Compose files, against a stand-in for docker', () => {
  afterEach(cleanUpShells);
  const compose = `
x-base: &base { image: x }
services:
  db:
    <<: *base
    healthcheck: { test: [CMD-SHELL, "pg_isready -U \${DB_USER:-me} -d $$NAME"] }
  cache: { image: x, ports: ["53:53/udp", "127.0.0.1:\${CACHE_PORT:-6379}:6379"] }
  mail: { image: x, ports: [25, { target: 80, published: 8025 }], profiles: [tools] }
  migrate: { image: x, depends_on: [db] }
  api:
    image: x
    depends_on: { migrate: { condition: service_completed_successfully }, mail: { required: false } }`;

  it('gives each service its stop, its readiness and its order', async () => {
    const { entries } = await importOf({ 'compose.yaml': compose });
    const { db, cache, mail, migrate, api } = Object.fromEntries(entries.map((entry) => [entry.name, entry]));
    assert.deepEqual(cache, {
      name: 'cache',
      command: 'docker compose up --no-deps -d cache',
      stop: 'docker compose stop cache',
      ready: { port: 6379 },
    });
    assert.deepEqual(migrate, {
      name: 'migrate',
      command: 'docker compose run --rm --no-deps migrate',
      dependsOn: ['db'],
    });
    assert.deepEqual(
      [mail.ready, mail.manual, api.ready, api.dependsOn],
      [{ port: 8025 }, true, { text: 'Attaching to' }, ['migrate']],
    );
    assert.equal(
      outputOf(db.ready.command, { DB_USER: 'ann' }),
      '[compose][exec][-T][db][sh][-c][pg_isready -U ann -d $NAME]',
    );
  });

  it('takes a port from .env, and applies the override file', async () => {
    const override =
      'services:\n  mail:\n    ports: !override ["9025:80"]\n  db:\n    healthcheck: !reset null\n    ports: ["1:2"]';
    const { take } = await importOf({
      'compose.yaml': compose,
      'compose.override.yml': override,
      '.env': 'CACHE_PORT=7',
    });
    assert.deepEqual(
      take(['db', 'cache', 'mail']).entries.map(({ ready, envFile }) => [ready.port, envFile]),
      [
        [1, undefined],
        ['${CACHE_PORT}', ENV_FILES],
        [9025, undefined],
      ],
    );
  });

  it('asks PostgreSQL itself whether it is ready, and keeps a built service in the foreground', async () => {
    const services = 'services: { db: { image: "postgres:17", ports: ["1:2"] }, app: { build: ., ports: ["3:4"] } }';
    const [db, app] = (await importOf({ 'compose.yaml': services })).entries;
    assert.deepEqual([db.command, db.stop], ['docker compose up --no-deps -d db', 'docker compose stop db']);
    assert.deepEqual(db.ready, { port: 1, command: 'docker compose exec -T db pg_isready -h 127.0.0.1' });
    assert.equal(app.command, 'docker compose up --no-deps --exit-code-from=app app');
  });

  it('adds what a chosen service needs', async () => {
    assert.deepEqual((await importOf({ 'compose.yaml': compose })).take(['api']).needed, ['migrate', 'db']);
  });

  it('names another file with -f, and says what it cannot offer', async () => {
    const { entries, likely, problems } = await importOf({
      'docker/compose.dev.yml': 'include: [a.yml]\nservices: { db: { image: x }, odd: { image: x, ports: 1 } }',
      'compose.prod.yml': 'services: { web: { image: x } }',
      'compose.extra.yml': 'services: { db: { ports: ["1:1"] } }',
    });
    assert.deepEqual([likely, entries[0].stop], [['db'], 'docker compose -f docker/compose.dev.yml stop db']);
    assert.match(problems.join('\n'), /compose.extra.yml .*cannot run alone.*\n.*"include".*\n"odd" .*"ports"/);
  });
});

describe('Importing a process manager’s file', () => {
  afterEach(cleanUpShells);

  it('reads mprocs.yaml', async () => {
    const { entries, losses } = await importOf({
      'mprocs.yaml': `
procs:
  plain: tail\u00a0-f log
  words: [show, a b]
  api:
    shell: { $select: os, windows: a, $else: "serve *" }
    cwd: <CONFIG_DIR>/api
    env: { VERSION: 1.10, GONE: null }
    autorestart: true
    autostart: false
    stop: { cmd: halt }
    deps: [plain]
    add_path: bin`,
    });
    assert.deepEqual(entries, [
      { name: 'plain', command: 'tail -f log' },
      { name: 'words', command: "show 'a b'" },
      {
        name: 'api',
        directory: 'api',
        command: "sh -c 'serve *'",
        env: { VERSION: '1.10', GONE: null },
        stop: 'halt',
        restartOnFailure: true,
        manual: true,
        dependsOn: ['plain'],
      },
    ]);
    assert.match(losses.join(), /^The entry for "api" of mprocs.yaml does not carry over: add_path\.$/);
  });

  it('starts no scheduled process with the others, and names one that is awaited and has no probe', async () => {
    const { entries, losses } = await importOf({
      'process-compose.yml': 'processes: { a: { command: a }, b: { command: b, schedule: {}, depends_on: { a: {} } } }',
    });
    assert.deepEqual(
      entries.map(({ manual }) => manual),
      [undefined, true],
    );
    assert.match(losses[0], /"a" .* needs "ready"/);
  });

  it('reads process-compose.yaml', async () => {
    const { entries, losses, problems } = await importOf({
      'process-compose.yaml': `
environment: [A=1=$$]
processes:
  db:
    command: start db
    is_daemon: true
    shutdown: { command: stop db, signal: 9 }
    readiness_probe: { http_get: { port: 81, path: /up } }
  api:
    command: |
      words=(a "$$URL")
      show "$\${words[@]}"
    working_dir: ./api
    environment: ["URL=pg://\${HOST}/it's"]
    ready_log_line: listening
    replicas: 2
    depends_on: { db: { condition: process_healthy }, odd: }
  odd: { command: "x {{.NAME}}" }`,
    });
    const [db, { command, ...api }] = entries;
    const env = { A: '1=$' };
    assert.deepEqual(db, {
      name: 'db',
      command: 'start db',
      env,
      ready: { command: 'curl -fs http://127.0.0.1:81/up' },
      stop: 'stop db',
    });
    assert.deepEqual(api, { name: 'api', directory: 'api', env, ready: { text: 'listening' }, dependsOn: ['db'] });
    assert.equal(outputOf(command, { HOST: 'h' }), "[a][pg://h/it's]");
    assert.match(
      [...problems, ...losses].join('\n'),
      /^"odd" .*NAME.*\n.*shutdown.signal.*\n.*replicas.*\n"api" does not wait for "odd"/,
    );
  });
});
