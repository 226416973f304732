// Tells a script that keeps running from one that does a job and ends, by its name and by what it runs.
// When in doubt it is the latter, which Start All leaves out.

import { posix } from 'node:path';
import type { Entry } from '../../../core/project/entries';

/** The names of a package's main script, the best for everyday work first. */
export const MAIN_NAMES = ['dev', 'start:dev', 'develop', 'serve', 'run', 'start', 'up', 'watch'];

const anyWord = (words: string): RegExp => new RegExp(`(?<![a-z])(${words})(?![a-z])`, 'i');

const RUNS = anyWord('dev|develop|watch|start|serve|server|runserver|storybook|worker|up|^run$');
/** A part of a system. A script of that name alone, or with "run", usually starts it. */
const PART =
  /^(run[-:_ ])?(db|database|postgres(ql)?|mysql|mongo(db)?|redis|api|web|app|client|backend|frontend|queue|scheduler)([-:_ ]run)?$/i;
/** Jobs that change data or a deployment, or that end something. Not even "watch" makes a service of them. */
const CHANGES = anyWord(
  'reset|seed|deploy|drop|clean|wipe|nuke|purge|prune|destroy|delete|remove|rm|down|stop|kill|restart|rollback|restore|' +
    'publish|release|push|migrat(e|ions?)|setup|init|install|create|fresh|backup|dump|upgrade|update',
);
const CHECKS = anyWord(
  'build|compile|bundle|generate|gen|codegen|lint|format|fmt|check|typecheck|tests?|e2e|ci|logs?|shell',
);
/** Programs that keep running. */
const SERVER = new RegExp(
  [
    /\s--watch(?![\w-]|[= ]false)|\btsc\b.* -w\b|\b(tsx|cargo|dotnet) watch\b/,
    /\b(nodemon|watchexec|uvicorn|gunicorn|runserver|sidekiq|redis-server|mysqld|mongod|webpack-dev-server)(\s|$)/,
    /\bvite( dev| serve| -|$)|\b(next|nuxt|nuxi|astro|wrangler|fastapi) dev\b|\bpostgres["']? +-[Dpkc]\b/,
    /\bcelery\b.* (worker|beat)\b|\brails s(erver)?\b|\bflask run\b|\bcompose\b.* up\b/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'm',
);
const DATABASE_JOB = /\b(psql|mysql|sqlite3|dropdb|createdb|prisma|drizzle-kit|drop|reset|seed|migrate)\b/i;

export function isService(name: string, body: string): boolean {
  const words = name.replace(/([a-z])([A-Z])/g, '$1 $2');
  if (CHANGES.test(words)) return false;
  if (CHECKS.test(words)) return anyWord('watch').test(words) || /\s--watch(\s|$)/.test(body);
  if (/\b(db|database)\b/i.test(words) && DATABASE_JOB.test(body)) return runsServer(body);
  // A script of another name may start a server only to use it, as a benchmark does.
  return RUNS.test(words) || PART.test(words) || (runsServer(body) && !/\n|&&|;/.test(body));
}

export function runsServer(body: string): boolean {
  return SERVER.test(body);
}

/** Whether it brings a development database up to date. */
export function isMigration(name: string): boolean {
  return /^((db|prisma)[-:_])?migrate([-:_](dev|up|latest))?$/.test(name);
}

/** The entry for a script, a target or a recipe. `directory` is relative to the folder. */
export function entryForScript(directory: string, name: string, command: string, body: string): Entry {
  return {
    name: directory === '.' ? name : `${posix.basename(directory)} ${name}`,
    directory: directory === '.' ? undefined : directory.replace(/^~/, './~'),
    command,
    manual: !isService(name, body) || undefined,
  };
}
