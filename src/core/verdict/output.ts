import type { Lines } from './failure';
import { afterLabel, labelledLines } from './labels';
import { type Mark, Transcript } from './transcript';

/** A run's latest output, from which each label's lines can be read. */
export class Output extends Transcript {
  /** The labels under which a tool has spoken. Their lines are not those of a tool that has no label. */
  readonly labels = new Set<string>();

  linesOf(label: string, from: Mark, to?: number): Lines {
    const { text, isCut } = this.read(from, to);
    const inner = [...this.labels].filter((other) => other.length > label.length && other.startsWith(label));
    const lines = labelledLines(text).flatMap((line) => {
      const rest = afterLabel(line, label);
      return rest?.trim() && !inner.some((other) => afterLabel(line, other) !== undefined) ? rest : [];
    });
    return { lines, isCut };
  }
}
