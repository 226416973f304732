import { readFileSync } from 'node:fs';
import { SourceMap } from 'node:module';
import { basename, dirname, relative, resolve } from 'node:path';

/** How the first line from the host suite starts. */
export const SUITE_BANNER = 'In the extension host of VS Code';

/** Prints what a web workbench logs during the host suite. */
export class HostLog {
  /** The workbench's start-up messages, which matter only if the suite never begins. */
  private held: string[] | undefined = [];
  private readonly map: SourceMap;

  constructor(private readonly bundle: string) {
    const encoded = readFileSync(bundle, 'utf8').split('base64,').at(-1)!;
    this.map = new SourceMap(JSON.parse(Buffer.from(encoded, 'base64').toString()));
  }

  print(message: string): void {
    if (message.startsWith(SUITE_BANNER)) this.held = undefined;
    if (this.held) this.held.push(message);
    else console.log(this.withSourcePositions(message));
  }

  flush(): void {
    for (const message of this.held?.splice(0) ?? []) console.log(message);
  }

  /** An extension host formats stack traces itself, without source maps. */
  private withSourcePositions(message: string): string {
    const directory = dirname(this.bundle);
    const position = new RegExp(`[^\\s(]*${basename(directory)}/${basename(this.bundle)}:(\\d+):(\\d+)`, 'g');
    return message.replace(position, (whole, line, column) => {
      const { originalSource, originalLine, originalColumn } = this.map.findEntry(line - 1, column - 1);
      if (!originalSource) return whole;
      return `${relative('.', resolve(directory, originalSource))}:${originalLine + 1}:${originalColumn + 1}`;
    });
  }
}
