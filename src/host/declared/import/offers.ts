// Chooses which of a project's commands to offer, and makes entries of the chosen ones.

import { claimName, type DeclaredSession, type Entry, namesIn, parseDeclared } from '../../../core/project/entries';
import type { ProjectCommand } from './source';

/** A project's commands beside the entries that its setting has already. */
export class Offers {
  private readonly taken: Set<string>;
  /** The name of the entry that does each piece of work. */
  private readonly declared = new Map<string, string>();

  /** `written` is the setting's list, unchecked. */
  constructor(
    private readonly root: string,
    private readonly found: ProjectCommand[],
    written: unknown[],
    private readonly resolveVariables: (text: string) => string,
  ) {
    this.taken = namesIn(written);
    for (const entry of written) {
      // An entry that is wrong in some other key is still there, and must not be added again.
      const { name, command, directory } = (entry ?? {}) as Entry;
      this.declared.set(this.workOf({ name, command, directory }), String(name).trim());
    }
  }

  /** The commands that no entry runs yet, the likely ones first. */
  list(): ProjectCommand[] {
    return this.found.filter(({ entry }) => !this.declared.has(this.workOf(entry))).sort((a, b) => a.rank - b.rank);
  }

  /** The new entries, each with a name of its own. Of two commands that do the same, the first is taken. */
  take(chosen: ProjectCommand[]): Entry[] {
    const added = chosen.flatMap((command) => {
      const work = this.workOf(command.entry);
      if (this.declared.has(work)) return [];
      const name = claimName(command.entry.name.trim(), this.taken);
      this.declared.set(work, name);
      return { ...command, name };
    });
    return added.map(({ entry, file, name }) => {
      // A link to a task that has no entry would keep this one from starting.
      const needed = this.found.filter((other) => other.file === file && entry.dependsOn?.includes(other.entry.name));
      const dependsOn = needed.flatMap((other) => this.declared.get(this.workOf(other.entry)) ?? []);
      const others = [...new Set(dependsOn)].filter((other) => other !== name);
      return { ...entry, name, dependsOn: others.length > 0 ? others : undefined };
    });
  }

  /** The same for two entries that run the same thing in the same place, such as `yarn dev` and `yarn run dev`. */
  private workOf({ name, command, directory }: Entry): string {
    const parsed = parseDeclared([{ name, command, directory }], this.root, this.resolveVariables);
    const session = parsed.declared[0] as DeclaredSession | undefined;
    const line = session?.command?.trim().replace(/^(npm|pnpm|yarn|bun) +(run(-script)? +)?/, '$1 ');
    return JSON.stringify([session?.directory, line]);
  }
}
