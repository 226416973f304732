import { basename, isAbsolute, posix, relative, resolve, sep } from 'node:path';
import picomatch from 'picomatch';

const OPTIONS = { dot: true };

/** Directories that only a glob that names them looks into. */
const LEFT_OUT = ['.git', 'node_modules'];

/** The swap, backup and lock files of Vim, Emacs, Kate, gedit and JetBrains' editors. Vim tests a directory with `4913`. */
const EDITOR_FILE = /^(\..*\.(sw[a-px]|kate-swp)|.*~|4913|\.#.*|#.*#|\.goutputstream-.*|.*___jb_(tmp|old)___)$/;

/** The globs of a `restartOn`, as tests on absolute paths. One that starts with `!` excludes, wherever it stands. */
export class Globs {
  /** The directory that holds every match. */
  readonly root: string;
  private readonly included: Glob[];
  private readonly excluded: Glob[];

  constructor(directory: string, globs: string[]) {
    this.included = globs.filter((glob) => !glob.startsWith('!')).map((glob) => new Glob(directory, glob));
    this.excluded = globs.filter((glob) => glob.startsWith('!')).map((glob) => new Glob(directory, glob.slice(1)));
    this.root = this.included.reduce((root, { start }) => (start.length < root.length ? start : root), directory);
  }

  matches(path: string): boolean {
    return (
      this.included.some((glob) => glob.matches(path)) && !this.isExcluded(path) && !EDITOR_FILE.test(basename(path))
    );
  }

  /** False if neither `path` nor anything inside it can match, so that it needs no watching. */
  mayLeadToMatch(path: string): boolean {
    return this.included.some((glob) => glob.mayLeadToMatch(path)) && !this.isExcluded(path);
  }

  private isExcluded(path: string): boolean {
    return this.excluded.some((glob) => glob.covers(path));
  }
}

class Glob {
  /** The directory that the glob's leading `../` lead to. */
  readonly start: string;
  private readonly isMatch: (path: string) => boolean;
  private readonly isMatchOrInside: (path: string) => boolean;
  /** A test for each level of directories, down to the first that can stand for several levels. */
  private readonly levels: ((name: string) => boolean)[];
  private readonly hasFixedDepth: boolean;
  private readonly leftOut: string[];

  constructor(directory: string, glob: string) {
    const normal = posix.normalize(isAbsolute(glob) ? relative(directory, glob).replaceAll(sep, '/') : glob);
    const [, up = '', rest = ''] = /^((?:\.\.(?:\/|$))*)(.*?)\/?$/s.exec(normal) ?? [];
    // Picomatch would read a directory such as Next.js's `(auth)` as a group.
    const pattern = rest === '' || rest === '.' ? '**' : rest.replace(/(?<![?*+@!\\])\(([^()|]*)\)/g, '[(]$1[)]');
    const isPlainName = !/[*?]/.test(pattern);

    this.start = resolve(directory, up);
    this.isMatchOrInside = picomatch([pattern, `${pattern}/**`], OPTIONS);
    this.isMatch = isPlainName ? this.isMatchOrInside : picomatch(pattern, OPTIONS);
    const parts = pattern.split('/');
    const open = parts.findIndex((part) => /\*\*|\{[^}]*$|\([^)]*$/.test(part));
    this.levels = parts.slice(0, open < 0 ? undefined : open).map((part) => picomatch(part, OPTIONS));
    this.hasFixedDepth = open < 0 && !isPlainName;
    this.leftOut = LEFT_OUT.filter((name) => !pattern.split(/[/{},()|]/).includes(name));
  }

  matches(path: string): boolean {
    const names = namesBelow(this.start, path);
    return !!names && !this.isLeftOut(names) && this.isMatch(names.join('/'));
  }

  /** Whether it matches `path`, or a directory that `path` is in. */
  covers(path: string): boolean {
    const names = namesBelow(this.start, path);
    return !!names && this.isMatchOrInside(names.join('/'));
  }

  mayLeadToMatch(path: string): boolean {
    const names = namesBelow(this.start, path);
    if (!names) return path === this.start || namesBelow(path, this.start) !== undefined;
    return !this.isLeftOut(names) && names.every((name, level) => this.levels[level]?.(name) ?? !this.hasFixedDepth);
  }

  private isLeftOut(names: string[]): boolean {
    return this.leftOut.some((name) => names.includes(name));
  }
}

/** The parts of `path` below `directory`, if it is inside it. */
function namesBelow(directory: string, path: string): string[] | undefined {
  const prefix = directory.endsWith(sep) ? directory : directory + sep;
  return path.startsWith(prefix) && path !== prefix ? path.slice(prefix.length).split(sep) : undefined;
}
