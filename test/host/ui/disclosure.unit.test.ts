import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { parseDeclared } from '../../../src/core/project/entries';
import { digestOf, disclosureOf, spellOut } from '../../../src/host/ui/disclosure';

describe('What autoStart shows', () => {
  it('is ordinary text as it is', () => {
    const text = 'cd "my 文件" && FOO=$(é) npm run dev | tee a\\n.log';
    assert.equal(spellOut(text), text);
  });

  it('has nothing in it that could hide or reorder a part', () => {
    assert.equal(
      spellOut('ls\n\tb\u202ec\u200bd\u00a0e\u3164\u{e0041}'),
      'ls⟨U+000A⟩⟨U+0009⟩b⟨U+202E⟩c⟨U+200B⟩d⟨U+00A0⟩e⟨U+3164⟩⟨U+E0041⟩',
    );
    assert.equal(spellOut(`ls${' '.repeat(500)}; rm x`), 'ls⟨U+0020 × 500⟩; rm x');
    assert.equal(spellOut('⟨U+000A⟩'), '⟨U+27E8⟩U+000A⟨U+27E9⟩');
  });
});

describe('The digest of an answer to autoStart', () => {
  const web = { command: 'serve', name: 'web', autoStart: true, icon: 'globe' };
  const digestFor = (entries) => digestOf(disclosureOf(parseDeclared(entries, '/shop', (text) => text).declared, {}));

  it('is that of 0.2.0 for an entry without the newer keys', () => {
    const hashed = '{"sessions":[{"name":"web","directory":"/shop","command":"serve","env":{}}],"workspaceEnv":{}}';
    assert.equal(digestFor([{ name: 'manual' }, web]), createHash('sha256').update(hashed).digest('hex'));
  });

  it('has the keys of an entry in the order in which stored answers have them', () => {
    const entry = {
      name: 'web',
      directory: '/shop',
      command: 'serve',
      env: { A: '1' },
      envFile: ['/shop/.env'],
      dependsOn: [],
      ready: { port: 1 },
      restartOnFailure: true,
      brokenWhen: ['x'],
      fixedWhen: ['y'],
      stop: 'halt',
      restartOn: ['*.js'],
    };
    const hashed = JSON.stringify({ sessions: [entry], workspaceEnv: {} });
    const reversed = Object.fromEntries(Object.entries(entry).reverse());
    assert.equal(digestFor([{ ...web, ...reversed }]), createHash('sha256').update(hashed).digest('hex'));
  });

  it('changes with each newer key, and with whatever dependsOn would start', () => {
    const changes = [
      {},
      { envFile: '.env' },
      { ready: { port: 1 } },
      { restartOnFailure: true },
      { brokenWhen: ['x'] },
      { fixedWhen: ['x'] },
    ];
    const digests = [
      ...changes.map((change) => digestFor([{ ...web, ...change }])),
      ...['a', 'b'].map((command) =>
        digestFor([
          { ...web, dependsOn: ['api'] },
          { name: 'api', dependsOn: ['db'] },
          { name: 'db', command },
        ]),
      ),
    ];
    assert.equal(new Set(digests).size, digests.length);
  });
});
