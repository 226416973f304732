import assert from 'node:assert/strict';
import { MessageParser } from '../../../src/core/session/messages';
import { Notices } from '../../../src/core/session/notices';

function parse(command, ...payloads) {
  const messages = [];
  const parser = new MessageParser((message) => messages.push(message));
  const replies = payloads.flatMap((payload) => parser.parse(command, payload) ?? []);
  return [...messages, ...replies];
}

const base64 = (text) => Buffer.from(text).toString('base64');

describe('A program’s message', () => {
  it('is the whole payload of OSC 9, and the title and body of an OSC 777 that notifies', () => {
    assert.deepEqual(parse(9, 'a; b', ' '), [{ body: 'a; b' }]);
    assert.deepEqual(parse(777, 'notify;t;a;b', 'preexec', 'notify;only'), [
      { title: 't', body: 'a;b' },
      { body: 'only' },
    ]);
  });

  it('is put together from the chunks of OSC 99, by id', () => {
    const chunks = ['i=1:d=0;Bu', 'i=2;other', 'i=1:d=0;ild', 'i=1:d=0:p=icon;xx', 'i=1:p=body;a;b', 'i=1:p=close;'];
    assert.deepEqual(parse(99, ...chunks, ';bare'), [
      { body: 'other' },
      { title: 'Build', body: 'a;b' },
      { body: 'bare' },
    ]);
  });

  it('is decoded from base64 that was cut before or after it was encoded', () => {
    const whole = base64('完成了');
    assert.deepEqual(parse(99, `d=0:e=1;${whole.slice(0, 5)}`, `e=1;${whole.slice(5)}`), [{ body: '完成了' }]);
    assert.deepEqual(parse(99, `d=0:e=1;${base64('a')}`, `d=0:e=1;${base64('bc')}`, ';d'), [{ body: 'abcd' }]);
  });

  it('answers kitty’s query, with nothing of the id that could act as keys', () => {
    assert.deepEqual(parse(99, 'i=a\rb $:p=?;'), ['\x1b]99;i=ab:p=?;a=focus:o=always:p=title,body,?\x1b\\']);
  });

  it('is bounded in length', () => {
    assert.equal(parse(99, ...Array(1000).fill(`d=0;${'x'.repeat(2000)}`), ';')[0].body.length, 500);
  });
});

describe('Waiting notices', () => {
  it('take a burst of messages, then one every five seconds, and one message sent in several ways once', () => {
    const notices = new Notices();
    const shown = [];
    for (let time = 0; time <= 10_000; time += 10) {
      for (let copy = 0; copy < 3; copy++) notices.add({ kind: 'message', body: String(time) }, time);
      shown.push(...notices.take().map(({ body }) => Number(body)));
    }
    assert.deepEqual(shown, [0, 10, 20, 30, 40, 5000, 10_000]);
  });

  it('keep the newest failure and the longest success, however many results follow', () => {
    const notices = new Notices();
    const result = (durationMs) => ({ kind: 'result', durationMs });
    const failed = (status) => ({ kind: 'failed', status });
    for (const notice of [failed(1), failed(2), result(20_000), ...Array(100).fill(result(3))]) notices.add(notice);
    assert.deepEqual([notices.take(), notices.take()], [[failed(2), result(20_000)], []]);
  });
});
