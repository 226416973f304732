// The kinds of output that the flood measures print, each as the text of a file of about 20 MB.

import { spawnSync } from 'node:child_process';

const FILE_LENGTH = 20_000_000;

const numbered = (number) => String(number).padStart(6, '0');

function fileOf(part) {
  const parts = [];
  for (let bytes = 0; bytes < FILE_LENGTH; bytes += Buffer.byteLength(parts.at(-1))) parts.push(part(parts.length + 1));
  return parts.join('');
}

/** What a program prints, whether or not it succeeds. */
function record(program, args) {
  const { stdout, stderr, error } = spawnSync(program, args, { encoding: 'utf8', maxBuffer: 10 * FILE_LENGTH });
  if (error || stdout.length + stderr.length < 1000) throw new Error(`Cannot record ${program}: ${error ?? stderr}`);
  return stdout + stderr;
}

function repeated(recording) {
  const lines = recording.split('\n');
  return fileOf((number) => `${lines[(number - 1) % lines.length]}\n`);
}

/** 80 bytes, as a build or a test run would print them. */
function colouredLine(number) {
  const text = `\x1b[${31 + (number % 7)}mINFO\x1b[0m module ${number % 997} compiled \x1b[1;32mok\x1b[0m `;
  return `${`${numbered(number)} ${text}`.padEnd(79, 'the quick brown fox ')}\n`;
}

function labelledLine(number) {
  return `\x1b[42;30m PASS \x1b[0m ${numbered(number)} src/components/widget-${number % 997}/index.test.ts (12 tests, 34 ms)\n`;
}

function linkedLine(number) {
  const path = `src/module-${number}.ts`;
  return `${numbered(number)} warning in \x1b]8;;file:///project/${path}\x1b\\${path}\x1b]8;;\x1b\\: unused variable\n`;
}

function progressFrame(number) {
  const step = number % 200;
  const bar = `${'='.repeat(step / 5)}>`.padEnd(41);
  return `\r\x1b[K[${bar}] ${Math.floor(step / 2)}% item ${number}${step === 0 ? '\n' : ''}`;
}

function jsonLine(number) {
  const items = Array.from({ length: 100 }, (_, id) => ({ id, name: `item ${number + id}`, tags: ['a'], ok: true }));
  return `${JSON.stringify({ request: number, items })}\n`;
}

function chineseLine(number) {
  return `${numbered(number)} 正在编译第 ${number % 997} 个模块 🚀 构建成功，没有发现错误 ✅ 测试通过 🎉\n`;
}

/** tsc's errors, in a strict check of a file that has no types, and then esbuild's report on this extension. */
function recordBuild() {
  const check = '--noEmit --pretty --strict --skipLibCheck --target es2022 --module preserve test/support/emulator.ts';
  const bundle = 'src/extension.ts --bundle --platform=node --packages=external --analyze --color=true';
  return (
    record(process.execPath, ['node_modules/typescript/bin/tsc', ...check.split(' ')]) +
    record('node_modules/.bin/esbuild', [...bundle.split(' '), '--outfile=/dev/null'])
  );
}

export const SHAPES = {
  coloured: { title: 'plain lines with a colour', make: () => fileOf(colouredLine) },
  label: { title: 'a label on a background', make: () => fileOf(labelledLine) },
  link: { title: 'a link in each line', make: () => fileOf(linkedLine) },
  progress: { title: 'a progress bar, 200 frames a line', make: () => fileOf(progressFrame) },
  json: { title: '5 KB of JSON a line', make: () => fileOf(jsonLine) },
  numbers: { title: 'numbers, as from `seq`', make: () => fileOf((number) => `${number}\n`) },
  chinese: { title: 'Chinese and emoji', make: () => fileOf(chineseLine) },
  build: { title: 'a build by tsc and esbuild', make: () => repeated(recordBuild()) },
  git: { title: '`git log -p --color`', make: () => repeated(record('git', ['log', '-p', '--color', '-n', '500'])) },
};
