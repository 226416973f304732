// YAML as the process managers and Compose read it.

import { FAILSAFE_SCHEMA, load, Type, types } from 'js-yaml';
import * as v from 'valibot';
import { type Project, readProjectFile } from './source';

/** The values that Compose's `!override` and `!reset` mark. They replace an earlier file's, and are not merged in. */
const replacements = new WeakSet<object>();

const composeTags = ['scalar', 'sequence', 'mapping'].flatMap((kind) => [
  new Type('!reset', { kind, construct: () => null }),
  new Type('!override', {
    kind,
    construct: (data) => {
      if (isCollection(data)) replacements.add(data);
      return data;
    },
  }),
]);
const schema = FAILSAFE_SCHEMA.extend({ implicit: [types.merge, types.null], explicit: composeTags });

/** A file's content, with any override file applied. Nothing if it is missing, or is wrong and has been reported. */
export async function readYaml<Schema extends v.GenericSchema>(
  project: Project,
  file: string,
  shape: Schema,
  overrideFile?: string,
): Promise<v.InferOutput<Schema> | undefined> {
  const override = overrideFile && (await readProjectFile(project, overrideFile, parseYaml));
  return readProjectFile(project, file, (text) => v.parse(shape, mergeYaml(parseYaml(text), override)));
}

/** Numbers and booleans stay text, so that a variable's `1.10` does not become `1.1`. */
export function parseYaml(text: string): unknown {
  return load(text, { schema }) ?? {};
}

export const flagSchema = v.pipe(
  v.string(),
  v.transform((text) => /^(true|yes|on)$/i.test(text)),
);

/** A file with its override file applied. Mappings are merged and lists are joined, except a list that is a command. */
function mergeYaml(base: unknown, over: unknown): unknown {
  if (over === undefined) return base;
  if (!isCollection(base) || !isCollection(over) || replacements.has(over)) return over;
  if (Array.isArray(base) && Array.isArray(over)) return [...base, ...over];
  const [earlier, later] = [asMapping(base), asMapping(over)];
  const merged = Object.entries(later).map(([key, value]) => [
    key,
    ['test', 'entrypoint'].includes(key) ? value : mergeYaml(earlier[key], value),
  ]);
  return { ...earlier, ...Object.fromEntries(merged) };
}

/** Compose takes a list of names as short for a mapping from those names. */
export function asMapping(value: object): Record<string, unknown> {
  return Array.isArray(value) ? Object.fromEntries(value.map((name) => [name, {}])) : { ...value };
}

function isCollection(value: unknown): value is object {
  return typeof value === 'object' && value !== null;
}
