// What Import needs to know of the folder's `.env`.

import type { ValuePart } from '../../../core/launch/assignment';
import { parseEnvText } from '../../../core/project/env-syntax';
import { firstOf, type Project, type ProjectCommand, readProjectFile } from './source';

/** Exporting `.env` alone would hide `.env.local` from Vite and Next.js, which let a variable that is set win. */
export const ENV_FILES = ['.env', { path: '.env.local', required: false }];

/** The variables of `.env`. One that refers to the shell's environment has no value here. */
export type Dotenv = Map<string, string | undefined>;

/** Nothing if there is no such file. One that cannot be read is reported, and has no variables. */
export async function readDotenv(project: Project): Promise<Dotenv | undefined> {
  if (!firstOf(project, ['.env'])) return undefined;
  const variables: Dotenv = new Map();
  const expand = (parts: ValuePart[] | null | undefined): string | undefined => {
    const texts = parts?.map((part) =>
      typeof part === 'string' ? part : variables.get(part.name) || expand(part.fallback),
    );
    return texts?.includes(undefined) ? undefined : texts?.join('');
  };
  const assignments = await readProjectFile(project, '.env', (text) => parseEnvText(text, '.env'));
  for (const { name, value } of assignments ?? []) variables.set(name, expand(value));
  return variables;
}

/** False for a command that is seen to read the folder's `.env` by itself. */
export function wouldUseEnvFile({ entry, tool, body = entry.command, getsEnvFile }: ProjectCommand): boolean {
  if (getsEnvFile) return true;
  if (tool === 'compose' || body === undefined || /\b(dotenvx?|env-cmd|env-file|with[:-]env)\b/.test(body))
    return false;
  // These read the file of their own directory.
  return entry.directory !== undefined || !/^(vite|next|nuxt|nuxi|astro|react-scripts)\b/.test(body);
}

export function portOf(text: string | undefined): number | undefined {
  return /^\d+$/.test(text ?? '') && Number(text) >= 1 && Number(text) <= 65_535 ? Number(text) : undefined;
}
