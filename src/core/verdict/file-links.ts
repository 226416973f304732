// Finds the links to files in a line of output, for a tab and for Show Output.

import { FileFinder } from './file-finder';
import { findFileReferences } from './file-references';
import type { FilePlace } from './locate';
import type { Origin } from './origin';

/** What a process manager may have put before a line: `[web]`, `web:dev:` or `packages/web dev:`. */
const LABEL = /^(?:\[[^\]]{1,60}\]:? )?(?:[\w@/.:#-]{1,100}(?: [\w:-]{1,40})?: )?/;

export interface FileLink extends FilePlace {
  /** Where the link is in the line of output. */
  start: number;
  end: number;
}

/** Remembers what it saw on disk, so make a new one for new output. */
export class LinkFinder {
  private readonly files: FileFinder;
  private readonly origins = new Map<string, Promise<Origin>>();

  /** `root` is the workspace folder. */
  constructor(root: string) {
    this.files = new FileFinder(root);
  }

  /** How many paths it has looked at. */
  get pathCount(): number {
    return this.files.pathCount;
  }

  /** `command` is the one that printed the line, with the directory in which it began. */
  async linksIn(text: string, command: { line?: string; directory: string }): Promise<FileLink[]> {
    const links: FileLink[] = [];
    for (const reference of findFileReferences(text)) {
      const label = LABEL.exec(text.slice(0, reference.readings.at(-1)?.start))?.[0].trim() ?? '';
      const found = await this.files.find(reference, await this.originOf(label, command.line ?? '', command.directory));
      if (found) links.push({ ...found, end: reference.end, line: reference.line, column: reference.column });
    }
    return links;
  }

  private originOf(label: string, commandLine: string, directory: string): Promise<Origin> {
    const key = [label, commandLine, directory].join('\0');
    const origin = this.origins.get(key) ?? this.files.origins.ofOutput(label, commandLine, directory, []);
    this.origins.set(key, origin);
    return origin;
  }
}
