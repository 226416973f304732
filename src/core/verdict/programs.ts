// What a process is, going by its command line.

/** The start of a command line, up to the program's name. A directory's name may have a space in it. */
const DIRECTORY = String.raw`^(?:\S*/|/(?:(?! [-./]).)*/)?`;

/** Matches a command line whose program has one of the names. */
function program(names: string): RegExp {
  return new RegExp(`${DIRECTORY}(?:${names})(?: |$)`, 'i');
}

/** Matches a command line in which one of the names is the program or an argument, such as a script that Node runs. */
function word(names: string): RegExp {
  return new RegExp(String.raw`(?:^|[ /])(?:${names})(?:\.[cm]?js)?(?: |$)`);
}

export const PYTHON = program(String.raw`python[\d.]*`);
export const INTERPRETER = program(String.raw`node|nodejs|bun|deno|python[\d.]*`);
export const SHELL = program('-?(?:|ba|da|z|k|fi)sh');

/** The programs that watchers run as. What any other program prints, such as a pager or `tail`, is no verdict. */
export const WATCHER_PROGRAM = program(
  String.raw`node|nodejs|bun|deno|tsc|tsgo|esbuild|webpack|rspack|ng|next-server|python[\d.]*|watchexec`,
);

/** Programs that only start others, and pass their output on. */
export const LAUNCHER =
  /^(?:\S+ )?\S*\b(?:np[mx](?:-cli)?|pnpm|yarn(?:-[\d.]+)?|concurrently|turbo|run-[ps]|npm-run-all)(?:\.[cm]?js)?(?: |$)/;

/** A command line that shows the output of containers as it is printed. Their processes are not the run's. */
export const CONTAINER_OUTPUT = /^\S*(?:docker|podman)[ -]compose (?:.* )?up(?: |$)/;

/** Programs that show what was printed elsewhere, or earlier. */
export const RELAY = word('docker|docker-compose|podman|kubectl|ssh|tail|less|journalctl|logs');

export const TEST_RUNNER = word(
  String.raw`\(?vitest\)?|jest|_?mocha|ava|pytest|ptw|unittest|rspec|phpunit|cypress|karma|--test|` +
    String.raw`(?:playwright|cli\.js|go|cargo|bun|deno|ng|dotnet|mix|manage\.py) (?:test|nextest)`,
);

/** Watchers that build, and run none of the user's programs. */
export const BUILDER = word('tsc|tsgo|vite|astro|esbuild|webpack|rspack|rollup|tailwindcss|postcss|sass|svelte-check');

/** Processes that a watcher keeps beside its program, or with which a script waits. */
export const HELPER = /^(?:\S*\/)?(?:sleep|inotifywait|fswatch) |esbuild --service|multiprocessing\.resource_tracker/;

/** Whether the command line says that it runs something again at each change. */
export function saysItWatches(commandLine: string): boolean {
  if (!INTERPRETER.test(commandLine)) return NATIVE_RESTARTER.test(commandLine);
  // A directory's name says nothing.
  return /watch|reload|respawn|nodemon|node-dev|\btsnd\b/.test(commandLine.replace(/\S*\//g, ''));
}

const NATIVE_RESTARTER = program(String.raw`air|reflex|entr|modd|gow|wgo|[\w-]+watch|watch[\w-]+`);
