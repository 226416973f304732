import assert from 'node:assert/strict';
import fc from 'fast-check';
import { plainTextOf } from '../../../../src/core/screen/history/compact';
import { makeScreen, Tab } from '../../../support/emulator';
import { leftOut } from '../../../support/left-out';
import { cut, flood, fuzzing, line, piece, reads, size, streamOf } from '../../../support/streams';

/** Counts the lines that reach a screen's emulator. */
function countParsed(screen) {
  const parse = screen.emulator.parse.bind(screen.emulator);
  const count = { parsed: 0 };
  screen.emulator.parse = (data) => ((count.parsed += data.split('\n').length - 1), parse(data));
  return count;
}

/** The top row's wrap flag says nothing, as no row is above it. A cursor saved in history restores to the top row. */
function stateOf(tab) {
  const { state } = tab;
  state.normal.rows[0] = state.normal.rows[0].replace('↩', '');
  state.normal.saved[1] = Math.max(state.normal.saved[1], -1);
  return state;
}

const numbered = (count, make = (n) => `line ${n}`) =>
  Array.from({ length: count }, (_, n) => `${make(n)}\r\n`).join('');

describe('a flood', () => {
  it('leaves a repainted tab, a replay and the text as if every byte had been parsed', async () => {
    // xterm.js lets `CSI 1 J` in the last column unwrap a row counted from the top of its history, which differs here.
    const other = streamOf(piece).map((stream) => stream.replace(/\x1b\[\??1J/g, ''));
    const steps = fc.array(fc.oneof(flood, flood, other, piece, fc.constant('look')), { minLength: 2, maxLength: 5 });
    const counts = { compared: 0, skipped: 0 };
    const inputs = [steps, other, size, fc.integer({ min: 40, max: 900 }), fc.constantFrom(5, 300, 5000)];
    const property = fc.asyncProperty(...inputs, async (steps, after, [columns, rows], readLength, scrollback) => {
      const { screen, write } = makeScreen(columns, rows, { scrollbackLines: scrollback });
      const makeTab = () => new Tab(columns, rows, { scrollback });
      const [witness, unbounded] = [makeTab(), new Tab(columns, rows, { scrollback: 100_000 })];
      const count = countParsed(screen);
      let written = 0;
      for (const step of steps.filter((step) => !/^\x1b\[\??1J$/.test(step))) {
        if (step === 'look') {
          screen.lastLines(1);
          continue;
        }
        for (const read of reads(step, readLength)) write(read);
        for (const tab of [witness, unbounded]) tab.write(step);
        written += step.split('\n').length - 1;
      }
      if (leftOut(witness)) return;
      counts.compared++;

      const replayed = makeTab().write(screen.replay());
      if (count.parsed < written) counts.skipped++;
      const { body, tail } = screen.repaint();
      const tab = makeTab().write(body + tail);
      const expected = stateOf(witness);
      assert.deepEqual(stateOf(tab), expected);
      // A replay leaves out a line whose start does not fit.
      const replayedRows = stateOf(replayed).normal.rows.slice(1);
      assert.deepEqual(replayedRows, expected.normal.rows.slice(expected.normal.rows.length - replayedRows.length));
      assert.ok(replayedRows.length > expected.normal.rows.length - 64);
      if (expected.active === 'normal' && !steps.some((step) => /\x1b(8|\[u|\[\?104[89]l)/.test(step))) {
        const visible = (text) => text.replace(/\u0301|\ufe0f|\u200d/g, '').trimEnd();
        assert.equal(visible(await screen.reader.text()), visible(unbounded.transcript));
      }

      write(after);
      assert.deepEqual(stateOf(tab.write(after)), stateOf(witness.write(after)));
      if (!leftOut(witness)) assert.deepEqual(stateOf(makeTab().write(screen.repaint().body)), stateOf(witness));
    });
    await fc.assert(property, fuzzing(40));
    assert.ok(counts.skipped > counts.compared / 5, `${counts.skipped} of ${counts.compared} took the fast path`);
  });

  it('of any few lines, interrupted anywhere, reaches the emulator and the archive as it was printed', () => {
    const inputs = [fc.array(line, { minLength: 1, maxLength: 3 }), size, fc.integer({ min: 1, max: 30 }), fc.nat()];
    const property = fc.property(...inputs, (lines, [columns, rows], readLength, position) => {
      // xterm.js lets `CSI 1 J` unwrap a row of the history, as above.
      fc.pre(!/\x1b\[\??1J/.test(lines.join('')));
      const { screen, write } = makeScreen(columns, rows);
      const witness = new Tab(columns, rows);
      const print = (output, length = readLength) => {
        for (const read of reads(output, length)) write(read);
        witness.write(output);
      };
      const compare = () => {
        fc.pre(!leftOut(witness));
        assert.deepEqual(stateOf(new Tab(columns, rows).write(screen.replay())), stateOf(witness));
      };
      const [head, tail] = cut(lines.join(''), position);
      print('\r\n'.repeat(rows) + head);
      compare();
      print(`${tail}\r\n${lines.join('')}`);
      print('\r\n'.repeat(180), 20);
      compare();
    });
    fc.assert(property, fuzzing(150));
  });

  it('pushes any rows into the archive, and they come back exactly', () => {
    const toBottom = '\x1b[?1047l\x1b[!p\x1b[99H\r\n';
    const property = fc.property(streamOf(piece), size, (stream, [columns, rows]) => {
      const output = stream + toBottom + '\r\n'.repeat(270);
      const witness = new Tab(columns, rows).write(output);
      if (leftOut(witness)) return;
      const { screen, write } = makeScreen(columns, rows);
      write(output);
      assert.deepEqual(stateOf(new Tab(columns, rows).write(screen.replay())), stateOf(witness));
    });
    fc.assert(property, fuzzing(200));
  });

  const PLAIN = {
    numbers: (n) => n,
    'colours that are reset': (n) => `\x1b[3${n % 8}mINFO\x1b[0m module \x1b[1;38;5;200m${n}\x1b[22;39m`,
    'colours that stay on': (n) => (n % 1000 ? n : `\x1b[3${(n / 1000) % 8}m`),
    'styles that are turned off one by one': (n) => `\x1b[7m\x1b[4m\x1b[32m PASS \x1b[39m\x1b[24m\x1b[27m ${n}`,
    'source code with tabs': (n) => `\t\tx${n}\t\x1b[01;31m\x1b[Ky漢\x1b[m\x1b[K\t${'// note '.repeat(n % 4)}\t.`,
    'labels on a background': (n) => `\x1b[42;30m PASS \x1b[0m ${n}`,
    'backgrounds that wrap, fill and stay on': (n) => `\x1b[4${n % 3}m${'+'.repeat(n % 70)}${n % 2 ? '\x1b[K' : ''}`,
    links: (n) => `in \x1b]8;;file:///src/${n % 90}.ts\x1b\\${n}.ts\x1b]8;;\x1b\\: unused`,
    'progress bars': (n) => `\r\x1b[K${n} [=> ]\r${n} [==>]\x1b[2K\x1b[1G\x1b[1m${n}\x1b(B\x1b[m\r`,
    'Chinese and emoji that wrap': (n) => `${n} 编译完成，没有发现错误 🎉 编译完成，没有发现错误 👨\u200d👩`,
  };
  for (const [name, make] of Object.entries(PLAIN)) {
    it(`of ${name} is mostly not parsed`, () => {
      const { screen, write } = makeScreen(40, 6);
      const count = countParsed(screen);
      const output = numbered(20_500, make);
      for (const read of reads(output, 4095)) write(read);
      const { body, tail } = screen.repaint();
      assert.ok(count.parsed < 2000, `${count.parsed} lines`);
      assert.deepEqual(stateOf(new Tab(40, 6).write(body + tail)), stateOf(new Tab(40, 6).write(output)));
    });
  }

  it('of lines that each fill several screens is mostly not parsed', () => {
    const { screen, write } = makeScreen(40, 6);
    const count = countParsed(screen);
    for (const read of reads(
      numbered(200, (n) => `${n} `.repeat(2000)),
      4095,
    ))
      write(read);
    screen.repaint();
    assert.ok(count.parsed < 10, `${count.parsed} lines`);
  });

  it('of lines that go on for hundreds of rows is mostly not parsed, and comes back exactly', async () => {
    const words = ['abc ', 'é', 'x'.repeat(40), '\x1b[1;31mr', '\x1b[0mp', '\x1b]8;;http://a/\x07link\x1b]8;;\x07'];
    const text = fc
      .array(fc.constantFrom(...words), { maxLength: 5 })
      .map((parts) => `${parts.join('')}${'y'.repeat(25)}`);
    const step = fc.tuple(text, fc.integer({ min: 30, max: 1200 }), fc.constantFrom('', '', '\r\n', 'look'));
    const counts = { printed: 0, parsed: 0 };
    const inputs = [fc.array(step, { minLength: 1, maxLength: 4 }), size, fc.integer({ min: 20, max: 300 })];
    const property = fc.asyncProperty(...inputs, async (steps, [columns, rows], readLength) => {
      const { screen, write } = makeScreen(columns, rows, { scrollbackLines: 700 });
      const parse = screen.emulator.parse.bind(screen.emulator);
      screen.emulator.parse = (data) => ((counts.parsed += data.length), parse(data));
      const makeTab = () => new Tab(columns, rows, { scrollback: 700 });
      const witness = makeTab();
      let printed = '';
      for (const [text, count, end] of steps) {
        const output = text.repeat(count) + end.replace('look', '');
        for (const read of reads(output, readLength)) write(read);
        if (end === 'look') screen.lastLines(1);
        witness.write(output);
        printed += output;
      }
      counts.printed += printed.length;
      for (const { data, textBytes } of screen.snapshot().blocks) assert.equal(textBytes, plainTextOf(data).length);
      assert.deepEqual(stateOf(makeTab().write(screen.repaint().body)), stateOf(witness));
      assert.equal(await screen.reader.text(), `${printed.replace(/\x1b\[.*?m|\x1b.*?\x07|\r/g, '').trimEnd()}\n`);
    });
    await fc.assert(property, fuzzing(12));
    assert.ok(counts.parsed < counts.printed / 2, JSON.stringify(counts));
  });

  it('holds back no answer, title, mark or notification', () => {
    const { write, heard } = makeScreen(20, 6);
    write(`${numbered(3000)}abc\x1b[6n${numbered(3000)}\x1b]2;built\x07${numbered(3000)}\x1b]9;needs a yes\x07`);
    write(`${numbered(3000)}\x1b]633;A\x07`);
    assert.deepEqual(heard, {
      replies: '\x1b[6;4R',
      titles: ['built'],
      commands: [{ kind: 'prompt' }],
      notifications: ['9;needs a yes'],
    });
  });
});
