import type { Problem } from './problem';
import { withStandingFailures } from './vitest';

/** What a line of a watcher's output means. */
export type Meaning =
  /** A build or test run begins. */
  | 'start'
  /** The number of errors so far, in the rule's first group that matched. No group means none. */
  | 'count'
  /** The build is over, and is bad if any errors were counted. */
  | 'end'
  | 'good'
  /** The rule's first group, if it has one, is the number of errors. */
  | 'bad'
  /** The tool tries again, and will say so only if that fails. */
  | 'retry';

export interface Watcher {
  name: string;
  kind: Problem['kind'];
  /** Each line of `lines` has a match of this in its raw form. A change of colour must not divide the match. */
  hint: RegExp;
  /** Matched against a line without its escape sequences and indentation. Only a label and a time may precede the
   * match. A group named `part` is one of several builds in the tool, which each have their own verdict. */
  lines: Partial<Record<Meaning, RegExp>>;
  /** The line that names what is wrong, where `causeOf` would not find it. A group, if there is one, is the text. */
  cause?: RegExp;
  /** The line that names the file of the cause, in its first group that matched, for a cause that may not. */
  file?: RegExp;
  /** For a tool that prints its errors after the `bad` line, so that what comes before is only its log. */
  errorsFollow?: boolean;
  /** For a tool that does not print again the failures that still stand: adds those of `before` to `now`. */
  merge?: (before: string[], now: string[]) => string[];
  /** For a tool that builds each module when it is asked for, so that each has its own verdict. */
  isByModule?: boolean;
  /** A command line that the run must have just after the tool spoke. Left out for a tool that others embed. */
  process?: RegExp;
  /** For a tool whose other lines could be another program's: they count only after a `start` line. */
  needsStart?: boolean;
  /** For a tool that may indent its own lines. Any other's are being quoted then, as by a test report or a chat. */
  isIndented?: boolean;
  /** For a tool that prints nothing of its own at first: `process` alone shows that the run is a watcher. */
  startsSilently?: boolean;
}

const ESBUILD_FILE = /^(\S.*:\d+:\d+):$/;

/** Each row comes from a recording in test/core/verdict/recordings. docs/internals/watchers.md says how to add one. */
export const WATCHERS: Watcher[] = [
  {
    name: 'tsc',
    kind: 'errors',
    hint: /compilation|Watching for file/,
    lines: {
      start: /(?:Starting compilation in watch mode|File change detected\. Starting incremental compilation)\.\.\.$/,
      good: /Found 0 errors\. Watching for file changes\.$/,
      bad: /Found ([1-9]\d*) errors?\. Watching for file changes\.$/,
    },
    cause: /^.*\berror TS\d+: .*/,
    process: /tsc|tsgo|nest/,
  },
  {
    name: 'Vite',
    kind: 'errors',
    hint: /\[vite\]|ready in|\[watch\]/,
    lines: {
      good: /(?:VITE|astro) +v\S+ +ready in |\[vite\] server restarted\./,
      bad: /(?:\[ERROR\] )?\[vite\] (?:\(\w+\) )?(?:Internal server error|Pre-transform error|server restart failed)/,
      // Astro prints `[watch]` in place of Vite's own words.
      retry: /\[vite\] (?:\(\w+\) )?(?:page reload|hmr update)|(?<=\d )\[watch\] (?!build )/,
    },
    cause:
      /(?:server|Pre-transform) error: (?!Transform failed with)(.+)|([^/\\]+:\d+:\d+: ERROR: .+)|^(\[[A-Z_]+\] .+)/,
    file: /^File: (.+)|^(\S.*:\d+:\d+): ERROR: |resolve import ".+" from "(.+)"\./,
    isByModule: true,
  },
  {
    name: 'Vitest',
    kind: 'failing',
    hint: / DEV | RERUN | Test Files | {3}Tests |ing for file/,
    lines: {
      start: /DEV +v\d+\.\d|RERUN {2}/,
      count: /Test Files +(?:(\d+) failed)?|Tests +(\d+) failed/,
      // After a rerun of one file, it says PASS even if its count has failures in others.
      end: /PASS +Waiting for file changes\.\.\.$/,
      bad: /FAIL +Tests failed\. Watching for file changes\.\.\.$/,
    },
    cause: /^FAIL +(.+ > .+)/,
    file: /^FAIL +.+ \[ (.+) \]$/,
    merge: withStandingFailures,
    process: /vitest/,
  },
  {
    name: 'Jest',
    kind: 'failing',
    hint: /Determining test|Test Suites: |Tests: {4}|Ran all test suites|No tests found related/,
    lines: {
      start: /Determining test suites to run/,
      count: /Test Suites: (?:(\d+) failed)?|Tests: +(\d+) failed/,
      end: /Ran all test suites/,
      good: /No tests found related to files changed/,
    },
    cause: /^● (?!Test suite failed to run|Console$)(.+)/,
    process: /jest.* --watch(?:All)?(?:=true)?(?: |$)/,
  },
  {
    name: 'nodemon',
    kind: 'crashed',
    hint: /\[nodemon\]/,
    lines: {
      good: /\[nodemon\] clean exit - waiting/,
      bad: /\[nodemon\] app crashed - waiting/,
      retry: /\[nodemon\] starting `/,
    },
    process: /nodemon/,
  },
  {
    name: 'node --watch',
    kind: 'crashed',
    hint: /Restarting '|ed running '/,
    lines: { good: /Completed running '/, bad: /Failed running '/, retry: /Restarting '/ },
    process: / --watch/,
    startsSilently: true,
  },
  {
    // It says nothing of a crash, which its stack trace shows.
    name: 'tsx',
    kind: 'crashed',
    hint: /\[tsx\]/,
    lines: { retry: /\[tsx\] .*Re(?:running|starting)\.\.\.$/ },
    process: /\btsx\S* watch /,
    startsSilently: true,
  },
  {
    name: 'esbuild',
    kind: 'errors',
    hint: /\[watch\]|\d error/,
    lines: {
      start: /\[watch\] build started/,
      count: /(?:\d[\d of]{0,20} warnings? and )?(?:\d{1,9} of )?(\d{1,9}) errors?(?: shown .*)?$/,
      end: /\[watch\] build finished/,
    },
    cause: /^\S \[ERROR\] (.+)/,
    file: ESBUILD_FILE,
  },
  {
    name: 'tsup',
    kind: 'errors',
    hint: /Build (?:start|success|failed|error)/,
    lines: {
      start: /(?<part>CJS|ESM|IIFE|DTS) Build start$/,
      good: /(?<part>CJS|ESM|IIFE|DTS) \S+ Build success in /,
      bad: /(?<part>CJS|ESM|IIFE|DTS) Build (?:failed|error)$/,
    },
    cause: /^\S \[ERROR\] (.+)|^.*\berror TS\d+: .*/,
    file: ESBUILD_FILE,
    process: /tsup.* --watch/,
  },
  {
    name: 'Angular',
    kind: 'errors',
    hint: /bundle generation/,
    lines: { good: /Application bundle generation complete\./, bad: /Application bundle generation failed\./ },
    cause: /^\S \[ERROR\] (.+?)(?: \[plugin \S+\])?$/,
    file: ESBUILD_FILE,
    errorsFollow: true,
    process: /\bng(?:\.js)? (?:(?:serve|s|dev)\b|.*--watch)/,
  },
  {
    name: 'svelte-check',
    kind: 'errors',
    hint: /svelte-check (?:in|found)/,
    lines: {
      start: /Loading svelte-check in workspace: /,
      good: /svelte-check found 0 errors/,
      bad: /svelte-check found ([1-9]\d*) error/,
    },
    cause: /^Error: (.+)/,
    file: /^(\S.*:\d+:\d+)$/,
    process: /svelte-check.* --watch/,
  },
  {
    // Their verdict begins with the tool's name, or with that of one of several configurations.
    name: 'webpack and Rspack',
    kind: 'errors',
    hint: /compiled (?:\x1b\[[\d;]*m)*(?:successfully|with )/,
    lines: {
      good: /(?<part>[\w.-]{1,60})(?: [\d.]+| \(\w+ [\d.]+\))? compiled (?:successfully|with \d+ warning)/,
      bad: /(?<part>[\w.-]{1,60})(?: [\d.]+| \(\w+ [\d.]+\))? compiled with (\d+) error/,
    },
    cause: /^ERROR(?:\[\w+\])? in .+/,
    process: /webpack|rspack/,
  },
  {
    name: 'Next.js',
    kind: 'errors',
    hint: /⨯| Compiled /,
    // An exception in one request also has a `⨯`, but no file after it. The server is not broken by that.
    lines: { bad: /⨯ \.\.?\/\S/, retry: /✓ Compiled (?:\/\S* )?in \d/ },
    errorsFollow: true,
    process: /next/,
  },
  {
    name: 'Django',
    kind: 'crashed',
    hint: /Watching for file|django-main-thread|Quit the server/,
    lines: {
      start: /Watching for file changes with \w+Reloader$/,
      good: /Quit the server with /,
      bad: /Exception in thread django-main-thread:$/,
    },
    cause: /^\S+: \(\w+\.E\d+\) .+/,
    process: /runserver/,
    needsStart: true,
  },
  {
    // `fastapi dev` prints uvicorn's lines indented, and with no colon after the level.
    name: 'uvicorn',
    kind: 'crashed',
    hint: /Started reloader|Reloading\.\.\.|Application startup|SpawnProcess-|loading ASGI/,
    lines: {
      start: /INFO:? +Started reloader process|WARNING:? +\w+ detected changes in .* Reloading\.\.\.$/,
      good: /INFO:? +Application startup complete\.$/,
      bad: /Process SpawnProcess-\d+:$|ERROR:? +(?:Application startup failed|Error loading ASGI app)/,
    },
    cause: /^ERROR:? +(?! |Application startup failed|Traceback)(.+)/,
    needsStart: true,
    isIndented: true,
  },
  {
    name: 'Flask',
    kind: 'crashed',
    hint: /Restarting with|run_command/,
    // When the app cannot be imported, the server goes on and answers every request with the error.
    lines: { bad: /File ".*flask.cli\.py", line \d+, in run_command$/, retry: /\* Restarting with / },
    process: /flask/,
  },
  {
    name: 'watchexec',
    kind: 'crashed',
    hint: /\[Running: |\[Command /,
    lines: { good: /\[Command was successful\]$/, bad: /\[Command exited with \d+/, retry: /\[Running: / },
    process: /watchexec/,
  },
];
