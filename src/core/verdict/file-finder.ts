// Finds the file on disk that a printed path means.

import { readFile, realpath, stat } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, normalize, relative, resolve, sep } from 'node:path';
// eslint-disable-next-line @typescript-eslint/no-require-imports -- Its ES module fails to load in a CommonJS bundle.
import tinyglobby = require('tinyglobby');
import { addTo } from '../pty/process-table';
import { type Origin, OriginFinder, readManifest } from './origin';
import type { Place } from './printed-errors';

/** Directories with other people's code, or with what a build made. */
const FOREIGN = ['node_modules', 'site-packages', 'dist-packages', 'vendor', '.cargo', '.rustup', '.next', '.yarn'];
const STANDARD_LIBRARY = /(?:^|[\\/])(?:lib[\\/]python\d|pkg[\\/]mod[\\/])/;
/** The search of the whole workspace gives up after this long. */
const SEARCH_MS = 3000;
const MAX_CANDIDATES = 20;
const MAX_QUOTED_FILE_SIZE = 2 * 1024 * 1024;

/** The files that a printed path may mean. */
export interface Candidates {
  /** Absolute paths, the likeliest first. */
  files: string[];
  /** The search for them ran out of time, so there may be others. */
  mayBeOthers?: boolean;
}

/** Whether the user must choose or confirm the file. */
export function isInDoubt({ files, mayBeOthers = false }: Candidates): boolean {
  return files.length > 1 || mayBeOthers;
}

/** Remembers what it saw on disk, so make a new one for new output. */
export class FileFinder {
  readonly origins: OriginFinder;
  private readonly sizes = new Map<string, Promise<number | undefined>>();
  private listing: Promise<Map<string, string[]>> | undefined;
  /** The search gave up, so `listing` may lack any file. */
  private isListingCut = false;
  private realRoot: Promise<string> | undefined;
  private packages: Promise<{ directory: string; name: unknown }[]> | undefined;

  /** `root` is the workspace folder. */
  constructor(private readonly root: string) {
    this.origins = new OriginFinder(root, (name) => this.packagesNamed(name));
  }

  /** How many paths it has looked at. */
  get pathCount(): number {
    return this.sizes.size;
  }

  /** `start` is where the path starts in the line of output. */
  async find(place: Place, origin: Origin): Promise<(Candidates & { start: number }) | undefined> {
    for (const { start, path } of place.readings) {
      const found = isAbsolute(path)
        ? { files: await this.existing([await this.underRoot(path)]) }
        : await this.findRelative(path, place, origin);
      if (found.files.length > 0) return { ...found, start, files: found.files.slice(0, MAX_CANDIDATES) };
    }
    return undefined;
  }

  /** Whether a file is the user's own, and not a library's. A run may begin outside the workspace folder. */
  isInProject(file: string, directory: string): boolean {
    return [this.root, directory].some((base) => {
      const path = pathWithin(base, file);
      return path && !STANDARD_LIBRARY.test(path) && !path.split(sep).some((name) => FOREIGN.includes(name));
    });
  }

  private async findRelative(path: string, place: Place, origin: Origin): Promise<Candidates> {
    let likely = await this.existing(origin.directories.map((directory) => resolve(directory, path)));
    if (origin.isCertain) {
      if (likely.length === 0) likely = await this.inCargoWorkspace(path, origin);
      if (!place.quote) return { files: likely };
      const quoted = await this.quoting(likely, place);
      if (quoted.length > 0) return { files: quoted };
    }
    // `localhost:3000` and the like are not worth a search.
    if (!/\.[a-z]\w*$/i.test(path)) return { files: likely };
    const files = await this.search(path, place, origin, likely);
    return this.isListingCut ? { files, mayBeOthers: true } : { files };
  }

  /** Chooses among the `likely` files and all others in the workspace that have this path. */
  private async search(path: string, place: Place, origin: Origin, likely: string[]): Promise<string[]> {
    const named = (await this.filesByName()).get(basename(path)) ?? [];
    const all = [...new Set([...likely, ...named.filter((file) => file.endsWith(sep + normalize(path))).sort()])];
    const confirmed = await this.quoting(all.slice(0, 5 * MAX_CANDIDATES), place);
    if (confirmed.length > 0) return confirmed;
    // No file has the quoted line. It was changed since, or the tool quoted it after transforming it.
    if (origin.isCertain) return likely;
    // After `cd web && make`, the file of that name in another package is no candidate.
    const below = all.filter(
      (file) => likely.includes(file) || origin.directories.some((each) => pathWithin(each, file)),
    );
    return below.length > 0 ? below : all;
  }

  /** Cargo prints paths from the root of its workspace, wherever in that it runs. */
  private async inCargoWorkspace(path: string, origin: Origin): Promise<string[]> {
    if (!path.endsWith('.rs')) return [];
    const parentsOf = (directory: string): string[] =>
      pathWithin(this.root, directory) ? [dirname(directory), ...parentsOf(dirname(directory))] : [];
    return this.existing(origin.directories.flatMap(parentsOf).map((directory) => resolve(directory, path)));
  }

  /** The files that have the text which the tool quoted, on that line. */
  private async quoting(files: string[], { line, quote }: Place): Promise<string[]> {
    const matching: string[] = [];
    if (!quote) return matching;
    const squeezed = (text: string): string => text.replace(/\s/g, '');
    for (const file of files) {
      if (((await this.sizeOf(file)) ?? Infinity) > MAX_QUOTED_FILE_SIZE) continue;
      const text = await readFile(file, 'utf8').catch(() => '');
      if (squeezed(text.split('\n', line)[line - 1] ?? '') === squeezed(quote)) matching.push(file);
    }
    return matching;
  }

  /** Programs print real paths, and the editor would open a second copy of a file that it knows through a link. */
  private async underRoot(file: string): Promise<string> {
    this.realRoot ??= realpath(this.root).catch(() => this.root);
    const path = pathWithin(await this.realRoot, file);
    return path ? join(this.root, path) : normalize(file);
  }

  private async existing(paths: string[]): Promise<string[]> {
    const files = [...new Set(await Promise.all(paths.map((path) => this.underRoot(path))))];
    const sizes = await Promise.all(files.map((file) => this.sizeOf(file)));
    return files.filter((_, index) => sizes[index] !== undefined);
  }

  /** Undefined for anything but a regular file. */
  private sizeOf(path: string): Promise<number | undefined> {
    const size =
      this.sizes.get(path) ??
      stat(path).then(
        (stats) => (stats.isFile() ? stats.size : undefined),
        () => undefined,
      );
    this.sizes.set(path, size);
    return size;
  }

  private async packagesNamed(name: string): Promise<string[]> {
    this.packages ??= this.filesByName().then(async (files) => {
      // The one package of a name that an unfinished search has found may be a copy.
      if (this.isListingCut) return [];
      const packages = [];
      for (const directory of (files.get('package.json') ?? []).map((file) => dirname(file))) {
        packages.push({ directory, name: (await readManifest(directory))?.name });
      }
      return packages;
    });
    return (await this.packages).filter((each) => each.name === name).map(({ directory }) => directory);
  }

  private filesByName(): Promise<Map<string, string[]>> {
    return (this.listing ??= this.listFiles());
  }

  private async listFiles(): Promise<Map<string, string[]>> {
    const signal = AbortSignal.timeout(SEARCH_MS);
    const ignore = [...FOREIGN, 'target', '__pycache__'].map((name) => `**/${name}/**`);
    const paths = await tinyglobby.glob('**', { cwd: this.root, ignore, followSymbolicLinks: false, signal });
    this.isListingCut = signal.aborted;
    const files = new Map<string, string[]>();
    for (const path of paths) addTo(files, basename(path), join(this.root, path));
    return files;
  }
}

/** The path from `directory` to something inside it. Empty if it is not inside. */
function pathWithin(directory: string, path: string): string {
  const inner = relative(directory, path);
  return inner.split(sep)[0] === '..' || isAbsolute(inner) ? '' : inner;
}
