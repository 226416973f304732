import assert from 'node:assert/strict';
import { createCipheriv } from 'node:crypto';
import { makeScreen, Tab } from '../../support/emulator';

const MB = 1024 * 1024;

function retained() {
  globalThis.gc();
  globalThis.gc();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

function* repeated(start, chunk, count) {
  yield start;
  for (let index = 0; index < count; index++) yield chunk(index);
}

const noise = createCipheriv('aes-128-ctr', Buffer.alloc(16), Buffer.alloc(16));
const link = (uri, text) => `\x1b]8;;${uri}\x07${text}\x1b]8;;\x07`;
const hundred = (make) => (index) => Array.from({ length: 100 }, (_, offset) => make(index * 100 + offset)).join('');

const OUTPUTS = {
  '50 MB of random bytes': () => repeated('', () => noise.update(Buffer.alloc(MB / 16)).toString(), 800),
  'huge counts': () => repeated('a', () => [...'bSTLMIZ@PX'].map((final) => `a\x1b[999999999${final}`).join(''), 100),
  'an OSC that never ends': () => repeated('\x1b]2;', () => 'x'.repeat(MB / 16), 500),
  'a DCS that never ends': () => repeated('\x1bP$q', () => 'x'.repeat(MB / 16), 500),
  'a control sequence that never ends': () => repeated('\x1b[', () => '1;'.repeat(MB / 32), 50),
  'a million combining characters': () => repeated('e', () => '\u0301'.repeat(10_000), 100),
  'a million combining characters between ignored bytes': () =>
    repeated('e', () => '\u0301\x7f\u0302\x9c'.repeat(5000), 100),
  'a million combining characters between strings that are dropped': () =>
    repeated('e', () => `${'\u0301'.repeat(16)}\x1b_\x1bé`.repeat(600), 100),
  'a million links on one row': () =>
    repeated(
      '',
      hundred((n) => `${link(`http://a/${n}`, 'x')}\r`),
      10_000,
    ),
  'long links in alternate cells': () =>
    repeated(
      '',
      hundred((n) => link(`http://${'a'.repeat(9000)}/${n % 2}`, 'x')),
      50,
    ),
  'shell marks without end': () =>
    repeated(
      '',
      hundred((n) => `\x1b]633;E;${n}\x07${n % 50 ? '' : '\n'}`),
      2000,
    ),
};

describe('a screen under hostile output', () => {
  for (const [name, output] of Object.entries(OUTPUTS)) {
    it(`still works, within its bounds, after ${name}`, async () => {
      const before = retained();
      const { screen, write, heard } = makeScreen(80, 24);
      for (const chunk of output()) {
        write(chunk);
        heard.replies = '';
        heard.titles.length = 0;
      }
      assert.ok(retained() - before < 8 * MB, `${(retained() - before) / MB} MB`);
      assert.ok(screen.replay().length < 5 * MB);
      assert.doesNotMatch(await screen.reader.text(), /\u0301{17}/);
      const tab = new Tab(80, 24).write(screen.replay());
      write('\x18\x1bcstill here');
      assert.equal(await screen.reader.text(), 'still here\n');
      assert.equal(tab.write('\x18\x1bcstill here').text, 'still here');
    });
  }

  it('keeps 16 combining characters on a character', async () => {
    const { screen, write } = makeScreen();
    write(`e${'\u0301'.repeat(100)}x`);
    assert.equal(await screen.reader.text(), `e${'\u0301'.repeat(16)}x\n`);
  });

  it('takes costly sequences a few at a time, so that others get a turn', () => {
    const { screen } = makeScreen(2000, 1000);
    assert.equal(screen.write('\x1b#8'.repeat(1000)).consumed, 3);
  });

  it('survives erasing upwards from the bottom right corner', async () => {
    const { screen, write } = makeScreen();
    write('gone\x1b[99;99H\x1b[1J\x1b[Hhere');
    assert.equal(await screen.reader.text(), 'here\n');
  });
});
