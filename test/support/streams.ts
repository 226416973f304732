// Generated terminal output that reaches every piece of state that xterm.js keeps.

import fc from 'fast-check';

const { constantFrom: pick, integer, oneof, tuple } = fc;
const csi = (body) => body.map((text) => `\x1b[${text}`);
const count = oneof(pick(''), integer({ min: 0, max: 9 }), integer({ min: 10, max: 30 }));
const byte = integer({ min: 0, max: 255 });

const text = oneof(
  pick('a', 'bc', 'q', 'lqk', ' ', '#]|', 'hello world', 'x'.repeat(7), 'y'.repeat(8), 'z'.repeat(23)),
  pick('é', 'e\u0301', '\u0301', '漢', '漢字漢字', '😀', '❤\ufe0f', '👨\u200d👩', '\u00ad'),
);
const controls = pick('\r', '\n', '\r\n', '\r\n', '\n\n\n\n', '\b', '\t', '\x07', '\x0e', '\x0f', '\x0b', '\0', '\x85');
const escapes = pick(...'7 8 7 8 D E M H = > n o ~ c #8 (0 (B )0 *A +4 (4 %G'.split(' ')).map((body) => `\x1b${body}`);
const movement = oneof(
  csi(tuple(count, pick(...'ABCDEFGIZ`ade')).map((parts) => parts.join(''))),
  csi(tuple(count, count).map(([row, column]) => `${row};${column}H`)),
);
const editing = oneof(
  csi(tuple(count, pick(...'@PXLMSTb', ' @', ' A', "'}", "'~")).map((parts) => parts.join(''))),
  csi(tuple(pick('', '', '?'), pick('', 1, 2, 3), pick('J', 'K')).map((parts) => parts.join(''))),
);
const rendition = csi(
  oneof(
    pick(...'0 0 1 2 3 4 5 7 8 9 21 22 23 24 27 31 39 42 49 53 55 59 95 104 4:3 4:0 4:5'.split(' ')),
    tuple(pick(38, 48, 58), byte).map(([kind, index]) => `${kind};5;${index}`),
    tuple(pick(38, 48, 58), byte, byte).map(([kind, red, blue]) => `${kind}:2::${red}:7:${blue}`),
  ).map((parameters) => `${parameters}m`),
);
const PRIVATE_MODES = [
  1, 6, 7, 9, 12, 25, 45, 47, 66, 1000, 1002, 1003, 1004, 1006, 1016, 1047, 1048, 1049, 2004, 2026,
];
const modes = oneof(
  csi(tuple(pick(...PRIVATE_MODES, 1049, 1049), pick('h', 'h', 'l')).map(([mode, end]) => `?${mode}${end}`)),
  csi(pick('4h', '4l', '20h', '20l', 's', 'u', '!p', 'g', '3g', '1"q', '0"q', '0 q', '3 q', '6 q', 'r', '>1u', '<u')),
  csi(tuple(count, count).map(([top, bottom]) => `${top};${bottom}r`)),
);
const strings = tuple(
  pick(
    ...['0;both', '1;icon', '2;títle', '8;;http://a/', '8;id=x;http://b/', '8;;', '8;;', '52;c;aGk='],
    ...['4;1;#123456', '4;200;rgb:a/b/c', '10;#fff;#000', '11;?', '12;#abc', '104', '104;1', '110', '111'],
    ...['633;A', '633;B', '633;C', '633;D;1', '633;P;Cwd=/x', '133;A'],
  ),
  pick('\x07', '\x1b\\'),
).map(([body, end]) => `\x1b]${body}${end}`);
const queries = oneof(csi(pick('c', '>c', '5n', '6n', '?6n', '?25$p', '4$p', '18t')), pick('\x1bP$qr\x1b\\'));

/** Pieces that only make sense by accident, for the scanner. */
export const debris = pick(
  ...['\x1b', '\x1b[', '\x1b]', '\x1bP', '\x1b_', '\x1b^', '\x1b\\', '\x9b', '\x9d', '\x90', '\x9c', '\x9f', '\x18'],
  ...['\x7f', '\ufeff', ';', ':', '?', '>', '1', '2', '31', '$', ' ', '!', '(', 'm', 'H', 'q', '\n', 'é', '😀'],
);

export const piece = oneof(
  { arbitrary: text, weight: 8 },
  { arbitrary: controls, weight: 3 },
  { arbitrary: rendition, weight: 3 },
  { arbitrary: movement, weight: 3 },
  { arbitrary: editing, weight: 2 },
  { arbitrary: modes, weight: 3 },
  { arbitrary: escapes, weight: 2 },
  { arbitrary: strings, weight: 1 },
  { arbitrary: queries, weight: 1 },
);

const lineStyle = oneof(
  rendition,
  csi(pick('m', '0m', '0m', '2;3m', '01;31m', '42;30m', '38;5;41m', '38;2;1;2;3;1m', '25;28;29;55m', '48;5m', ';4m')),
);
const link = tuple(pick(';http://a/', 'id=x;http://b/é'), text, pick('\x07', '\x1b\\')).map(
  ([target, label, end]) => `\x1b]8;${target}${end}${label}\x1b]8;;${end}`,
);
const withinLine = pick(...'\t \tt \x1b[K \x1b[0K \x1b[2C \x1b[9G \x1b(B \0 \x07 \r \x1b[G'.split(' '));
const redraw = pick('\r', '\r\x1b[K', '\x1b[2K\r', '\x1b[2K\x1b[1G', '\x1b[2K', 'ab\r', '\rabc\x1b[K', '漢\ra\r');
const linePiece = oneof(
  { arbitrary: text, weight: 12 },
  { arbitrary: lineStyle, weight: 8 },
  { arbitrary: withinLine, weight: 4 },
  { arbitrary: redraw, weight: 4 },
  { arbitrary: link, weight: 2 },
  { arbitrary: piece, weight: 1 },
);
const lineEnd = pick('\r\n', '\r\n', '\r\n', '\x1b[m\r\n', '\x1b[49m\r\n', '\r\r\n', '\r\x1b[m\n');

/** One line, of the things that the fast path takes, and now and then of one that it does not. */
export const line = tuple(fc.array(linePiece, { maxLength: 6 }), lineEnd).map(([parts, end]) => parts.join('') + end);

/** Some hundreds of lines, of a few kinds in turn, and some numbered. */
export const flood = tuple(fc.array(line, { minLength: 1, maxLength: 3 }), integer({ min: 250, max: 700 })).map(
  ([lines, count]) =>
    Array.from({ length: count }, (_, n) => lines[n % lines.length] + (n % 7 ? '' : `${n}\r\n`)).join(''),
);

/** Cuts as a PTY does, into reads of up to `length` characters. */
export function reads(stream, length) {
  return stream.match(new RegExp(`.{1,${length}}`, 'gsu')) ?? [];
}

export function streamOf(pieces) {
  return fc.array(pieces, { minLength: 1, maxLength: 60, size: 'max' }).map((parts) => parts.join(''));
}

/** Cuts between characters, but anywhere inside a sequence. */
export function cut(stream, position) {
  const characters = [...stream];
  const at = position % (characters.length + 1);
  return [characters.slice(0, at).join(''), characters.slice(at).join('')];
}

export const size = tuple(integer({ min: 3, max: 12 }), integer({ min: 2, max: 6 }));

/** `FUZZ_RUNS` and `FUZZ_SEED` make a longer or a different search. */
export function fuzzing(numRuns) {
  return { seed: Number(process.env.FUZZ_SEED ?? 20_261_225), numRuns: Number(process.env.FUZZ_RUNS ?? numRuns) };
}
