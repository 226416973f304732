// The services of a project's Compose files.

import { posix } from 'node:path';
import * as v from 'valibot';
import type { Entry } from '../../../core/project/entries';
import { type Dotenv, portOf } from './dotenv';
import { hasReference, interpolatedWord, lineOfWords, runBy, withoutEscapes, withPlainSpaces } from './shell-lines';
import {
  findFiles,
  firstOf,
  importProblem,
  linked,
  notFollowed,
  parseItem,
  type Project,
  type ProjectCommand,
} from './source';
import { asMapping, flagSchema, readYaml } from './yaml';

/** The files that Compose reads when it is given none, in its order of preference. */
const DEFAULT_FILES = ['compose.yaml', 'compose.yml', 'docker-compose.yml', 'docker-compose.yaml'];
const OVERRIDE_FILES = DEFAULT_FILES.map((file) => file.replace('.', '.override.'));
const OTHER_FILES = ['', '*/', '*/*/'].map((directory) => `${directory}{docker-,}compose{,.*,-*}.{yml,yaml}`);

const fileSchema = v.object({
  services: v.nullish(v.record(v.string(), v.unknown()), {}),
  include: v.optional(v.unknown()),
});
const dependencySchema = v.object({ condition: v.optional(v.string()), required: v.optional(flagSchema) });
const serviceSchema = v.object({
  image: v.nullish(v.string()),
  build: v.nullish(v.union([v.string(), v.object({ context: v.optional(v.string(), '.') })])),
  extends: v.optional(v.unknown()),
  command: v.optional(v.unknown()),
  profiles: v.nullish(v.array(v.string()), []),
  ports: v.nullish(
    v.array(v.union([v.string(), v.object({ published: v.optional(v.string()), protocol: v.optional(v.string()) })])),
    [],
  ),
  depends_on: v.pipe(
    v.nullish(v.union([v.array(v.string()), v.looseObject({})]), []),
    v.transform((names) => asMapping(names)),
    v.record(v.string(), dependencySchema),
  ),
  healthcheck: v.nullish(
    v.object({ test: v.nullish(v.union([v.string(), v.array(v.string())])), disable: v.optional(flagSchema) }),
  ),
});
type Service = v.InferOutput<typeof serviceSchema>;

export async function findServices(project: Project, dotenv: Dotenv | undefined): Promise<ProjectCommand[]> {
  const main = firstOf(project, DEFAULT_FILES);
  const override = main && firstOf(project, OVERRIDE_FILES);
  const others = (await findFiles(project, OTHER_FILES)).filter((file) => file !== main && file !== override);
  const likely = main ?? others.find((file) => /\b(dev|development|local)\b|^\w+\/(docker-)?compose\.y/.test(file));
  const commands = main ? await servicesOf(project, main, ['docker', 'compose'], dotenv, override) : [];
  for (const file of others) {
    // Compose reads the `.env` beside the file.
    const variables = file.includes('/') ? undefined : dotenv;
    commands.push(...(await servicesOf(project, file, ['docker', 'compose', '-f', file], variables)));
  }
  for (const command of commands) command.isUnlikely = command.file !== likely;
  return commands;
}

async function servicesOf(
  project: Project,
  file: string,
  program: string[],
  dotenv: Dotenv | undefined,
  overrideFile?: string,
): Promise<ProjectCommand[]> {
  const content = await readYaml(project, file, fileSchema, overrideFile);
  if (content?.include) project.report(notFollowed(file, 'include'));
  const services = Object.entries(content?.services ?? {}).flatMap(([name, given]) => {
    const service = parseItem(project, serviceSchema, given, name, file);
    return service ? { name, ...service } : [];
  });
  if (services.some((service) => !service.image && !service.build && !service.extends)) {
    project.report(
      importProblem(
        'The services of {0} are not offered, because it has one with no "image" or "build", and so cannot run alone.',
        file,
      ),
    );
    return [];
  }

  const compose = (...words: string[]): string => lineOfWords(project, [...program, ...words]);
  const commands = services.map(({ name, ...service }): ProjectCommand => {
    const isStep = services.some((other) => other.depends_on[name]?.condition === 'service_completed_successfully');
    const ready = readyOf(project, [...program, 'exec', '-T', name], service, dotenv);
    // `ready.port` takes a container that was running already only from a command that has exited. In the foreground
    // the tab has the log, and `--exit-code-from` makes a crash a failure.
    const mode = ready.port && !service.build ? '-d' : `--exit-code-from=${name}`;
    // `dependsOn` starts the other services.
    const run = isStep
      ? { command: compose('run', '--rm', '--no-deps', name) }
      : { command: compose('up', '--no-deps', mode, name), stop: compose('stop', name), ready };
    const context = typeof service.build === 'string' ? service.build : service.build?.context;
    return {
      entry: { name, ...run, manual: service.profiles.length > 0 || undefined },
      file,
      tool: 'compose',
      key: name,
      body: context && posix.join(posix.dirname(file), context, '.'),
      neededKeys: Object.keys(service.depends_on).filter((other) => service.depends_on[other].required !== false),
      getsEnvFile:
        dotenv !== undefined && !isStep && (healthTestOf(service).some(hasReference) || typeof ready.port === 'string'),
    };
  });
  return linked(commands);
}

/** `exec` is the words that run a program in the service's container. */
function readyOf(
  project: Project,
  exec: string[],
  service: Service,
  dotenv: Dotenv | undefined,
): NonNullable<Entry['ready']> {
  const test = healthTestOf(service);
  if (test.some(hasReference))
    return { command: runBy(project, 'sh', [...exec, ...test].map(interpolatedWord).join(' ')) };
  if (test.length > 0) return { command: lineOfWords(project, [...exec, ...test].map(withoutEscapes)) };
  const port = publishedPort(service, dotenv);
  // Docker answers on the port at once, while a new PostgreSQL takes seconds to make its database.
  if (/(^|\/)(postgres|postgis|pgvector)(:|$)/.test(service.image ?? '') && !service.command) {
    return { port, command: lineOfWords(project, [...exec, 'pg_isready', '-h', '127.0.0.1']) };
  }
  return port ? { port } : { text: 'Attaching to' };
}

/** The program and arguments of the service's health check, or none. */
function healthTestOf({ healthcheck }: Service): string[] {
  const test = (!healthcheck?.disable && healthcheck?.test) || ['NONE'];
  const [kind, ...words] = typeof test === 'string' ? ['CMD-SHELL', test] : test;
  return kind === 'CMD' ? words : kind === 'CMD-SHELL' ? ['sh', '-c', withPlainSpaces(words.join(' '))] : [];
}

/** The first TCP port that the service has on this machine, as `ready.port` takes it. */
function publishedPort({ ports }: Service, dotenv: Dotenv | undefined): number | string | undefined {
  for (const port of ports) {
    // The short form is `[address:]published:target[/protocol]`, and a variable's default has a colon of its own.
    const published =
      typeof port === 'string'
        ? /(?:^|:)(\d+|\$\w+|\$\{[^}]*\}):(?:\d+|\$\w+|\$\{[^}]*\})(?:\/tcp)?$/.exec(port)?.[1]
        : port.protocol !== 'udp' && port.published;
    if (!published) continue;
    const [, name, fallback] = /^\$\{?(\w+)(?::?-(\d+))?/.exec(published) ?? [];
    const found = name && dotenv?.get(name) ? `\${${name}}` : portOf(fallback ?? published);
    if (found) return found;
  }
  return undefined;
}
