import type { IParser } from '@xterm/headless';
import { CSI } from './sequences';

const MAX_STACK_DEPTH = 16;

export type BufferName = 'normal' | 'alternate';

export function numberAt(parameters: (number | number[])[], index: number): number {
  const value = parameters[index];
  return typeof value === 'number' ? value : 0;
}

/** The kitty keyboard protocol's flags, which newer editors keep and headless xterm.js does not. */
export class KittyKeyboard {
  flags = 0;
  /** The flags that each buffer had when it was last left. */
  parked = { normal: 0, alternate: 0 };
  private stacks: Record<BufferName, number[]> = { normal: [], alternate: [] };

  constructor(parser: IParser, activeBuffer: () => BufferName) {
    const on = (prefix: string, handle: (first: number, second: number, stack: number[]) => void): void => {
      parser.registerCsiHandler({ prefix, final: 'u' }, (parameters) => {
        handle(numberAt(parameters, 0), numberAt(parameters, 1), this.stacks[activeBuffer()]);
        return true;
      });
    };
    // `CSI = u` replaces (1), adds (2) or removes (3) flags. `CSI > u` pushes flags, and `CSI < u` pops them.
    on('=', (flags, how) => {
      if (how <= 1) this.flags = flags;
      else if (how === 2) this.flags |= flags;
      else if (how === 3) this.flags &= ~flags;
    });
    on('>', (flags, _, stack) => {
      if (stack.push(this.flags) > MAX_STACK_DEPTH) stack.shift();
      this.flags = flags;
    });
    on('<', (count, _, stack) => {
      const [flags] = stack.splice(-Math.max(count, 1));
      this.flags = stack.length > 0 ? flags : 0;
    });
  }

  get hasParkedState(): boolean {
    return this.parked.normal !== 0 || this.parked.alternate !== 0 || this.stacks.alternate.length > 0;
  }

  switchTo(buffer: BufferName): void {
    this.parked[buffer === 'normal' ? 'alternate' : 'normal'] = this.flags;
    this.flags = this.parked[buffer];
  }

  reset(): void {
    this.flags = 0;
    this.parked = { normal: 0, alternate: 0 };
    this.stacks = { normal: [], alternate: [] };
  }

  /** Builds a buffer's stack and ends on `flags`, on a terminal whose flags are now `from`. */
  repaint(buffer: BufferName, flags: number, from: number): string {
    const [first, ...pushed] = [...this.stacks[buffer], flags];
    return setKeyboardFlags(first, from) + pushed.map((value) => `${CSI}>${value}u`).join('');
  }
}

export function setKeyboardFlags(flags: number, from: number): string {
  return flags === from ? '' : `${CSI}=${flags}u`;
}
