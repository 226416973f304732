import type { Problem } from './problem';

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
  /** Matched against a line without its escape sequences and indentation. Only a label may precede the match. */
  lines: Partial<Record<Meaning, RegExp>>;
  /** The line that names what is wrong, where `causeOf` would not find it. A group, if there is one, is the text. */
  cause?: RegExp;
  /** A command line that the run must have just after the tool spoke. Left out for a tool that others embed. */
  process?: RegExp;
  /** For a tool whose other lines could be another program's: they count only after a `start` line. */
  needsStart?: boolean;
  /** For a tool that prints nothing of its own at first: `process` alone shows that the run is a watcher. */
  startsSilently?: boolean;
}

/** Each row comes from a recording in test/core/verdict/recordings. docs/watchers.md says how to add one. */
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
    hint: /\[vite\]|ready in /,
    lines: {
      good: /VITE v\S+ +ready in |\[vite\] server restarted\./,
      bad: /\[vite\] (?:\(\w+\) )?(?:Internal server error|Pre-transform error|server restart failed)/,
      retry: /\[vite\] (?:\(\w+\) )?(?:page reload|hmr update)/,
    },
    cause:
      /(?:server|Pre-transform) error: (?!Transform failed with)(.+)|([^/\\]+:\d+:\d+: ERROR: .+)|^(\[[A-Z_]+\] .+)/,
  },
  {
    name: 'Vitest',
    kind: 'failing',
    hint: / DEV | RERUN | Test Files | {3}Tests |ing for file/,
    lines: {
      start: /DEV +v\d+\.\d|RERUN {2}/,
      count: /Test Files +(?:(\d+) failed)?|Tests +(\d+) failed/,
      good: /PASS +Waiting for file changes\.\.\.$/,
      bad: /FAIL +Tests failed\. Watching for file changes\.\.\.$/,
    },
    cause: /^FAIL +(\S+ > .+)/,
    process: /vitest/,
  },
  {
    name: 'Jest',
    kind: 'failing',
    hint: /Test Suites: |Tests: {4}|Ran all test suites|No tests found related/,
    lines: {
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
    name: 'esbuild',
    kind: 'errors',
    hint: /\[watch\]|\d error/,
    lines: {
      start: /\[watch\] build started/,
      count: /(?:\d[\d of]{0,20} warnings? and )?(?:\d{1,9} of )?(\d{1,9}) errors?(?: shown .*)?$/,
      end: /\[watch\] build finished/,
    },
    cause: /^\S \[ERROR\] (.+)/,
  },
  {
    name: 'webpack',
    kind: 'errors',
    hint: /webpack \d/,
    lines: {
      good: /webpack [\d.]+\)? compiled (?:successfully|with \d+ warning)/,
      bad: /webpack [\d.]+\)? compiled with (\d+) error/,
    },
    cause: /^ERROR(?:\[\w+\])? in .+/,
    process: /webpack/,
  },
  {
    name: 'Next.js',
    kind: 'errors',
    hint: /⨯| Compiled /,
    // An exception in one request also has a `⨯`, but no file after it. The server is not broken by that.
    lines: { bad: /⨯ \.\.?\/\S/, retry: /✓ Compiled (?:\/\S* )?in \d/ },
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
    name: 'uvicorn',
    kind: 'crashed',
    hint: /Started reloader|Reloading\.\.\.|Application startup|SpawnProcess-|loading ASGI/,
    lines: {
      start: /INFO: +Started reloader process|WARNING: +\w+ detected changes in .* Reloading\.\.\.$/,
      good: /INFO: +Application startup complete\.$/,
      bad: /Process SpawnProcess-\d+:$|ERROR: +(?:Application startup failed|Error loading ASGI app)/,
    },
    cause: /^ERROR: +(?!Application startup failed|Traceback)(.+)/,
    needsStart: true,
  },
  {
    name: 'watchexec',
    kind: 'crashed',
    hint: /\[Running: |\[Command /,
    lines: { good: /\[Command was successful\]$/, bad: /\[Command exited with \d+/, retry: /\[Running: / },
    process: /watchexec/,
  },
];

/** The start of a command line, up to the program's name. A directory's name may have a space in it. */
const DIRECTORY = String.raw`^(?:\S*/|/(?:(?! [-./]).)*/)?`;

/** The programs that watchers run as. What any other program prints, such as a pager or `tail`, is no verdict. */
export const WATCHER_PROGRAM = new RegExp(
  String.raw`${DIRECTORY}(?:node|nodejs|bun|deno|tsc|tsgo|esbuild|webpack|next-server|python[\d.]*|watchexec)(?: |$)`,
  'i',
);

/** Node scripts that only start other programs, and pass their output on. */
export const LAUNCHER = /^\S+ \S*\b(?:np[mx](?:-cli)?|pnpm|yarn(?:-[\d.]+)?|concurrently)(?:\.[cm]?js)?(?: |$)/;

/** A command line that runs tests. */
export const TEST_RUNNER =
  /(?:^|[ /])(?:vitest|jest|_?mocha|ava|pytest|ptw|rspec|phpunit|cypress|karma)(?:\.[cm]?js)?(?: |$)|(?:^|[ /])(?:playwright|go|cargo|bun|deno|ng|dotnet|mix|manage\.py) (?:test|nextest)(?: |$)| --test(?: |$)| -m unittest\b/;

/** A command line that shows the output of containers as it is printed. Their processes are not the run's. */
export const CONTAINER_OUTPUT = /^\S*(?:docker|podman)[ -]compose (?:.* )?up(?: |$)/;
