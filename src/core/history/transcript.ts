import type { Block } from './archive';
import { plainTextOf } from './compact';
import type { Pause } from './turns';

/** A session's history and screen as plain text. A line keeps its number as older ones are dropped. */
export interface Transcript {
  /** The number of the first line of `text`. */
  firstLine: number;
  /** The number of the oldest line that the session still has. */
  oldestLine: number;
  /** The lines from this one on may still change. */
  screenLine: number;
  /** Wrapped rows are joined, and every line ends with a line feed. */
  text: string;
  /** Every command that the session still has a line of, oldest first, whatever `firstLine` is. */
  commands: TranscriptCommand[];
}

export interface TranscriptCommand {
  /** Where its prompt begins, or `oldestLine` if that has been dropped. */
  firstLine: number;
  lastLine: number;
  line?: string;
  /** The shell's directory when it began. */
  directory?: string;
  status?: number;
  /** Missing while it runs. */
  durationMs?: number;
  /** In milliseconds since the epoch. */
  startedAt?: number;
}

/** A session's lines at one moment. Later output does not change it. */
export interface Snapshot {
  /** There is at least one, and the last ends a line. */
  blocks: Block[];
  screenLine: number;
  commands: TranscriptCommand[];
}

export async function transcriptOf(snapshot: Snapshot, fromLine: number, pause: Pause): Promise<Transcript> {
  const { blocks, screenLine, commands } = snapshot;
  const oldestLine = blocks[0].firstLine;
  const firstLine = Math.max(fromLine, oldestLine);
  let text = '';
  for (const block of blocks) {
    const unwanted = firstLine - block.firstLine;
    if (unwanted > block.lineEnds) continue;
    const whole = plainTextOf(block.data).toString();
    text += unwanted > 0 ? whole.split('\n').slice(unwanted).join('\n') : whole;
    await pause();
  }
  return { firstLine, oldestLine, screenLine, text, commands };
}
