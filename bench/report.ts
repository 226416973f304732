export function median(values) {
  const sorted = [...values].sort((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export function round(value) {
  return Number(value.toPrecision(3));
}

/** Prints each figure as it comes, and counts the targets missed. */
export class Report {
  missed = 0;

  heading(text) {
    console.log(`\n${text}`);
  }

  figure(name, text, target, isMet) {
    if (target && !isMet) this.missed++;
    const verdict = target ? `${isMet ? 'met   ' : 'MISSED'} ${target}` : '';
    console.log(`  ${name.padEnd(34)}${text.padEnd(44)}${verdict}`.trimEnd());
  }

  /** `limit` is the most that a time may be, as a multiple of the built-in terminal's. */
  times(samples, limit) {
    const base = median(samples.builtIn);
    for (const [name, values] of Object.entries(samples)) {
      const ratio = median(values) / base;
      const spread = `${round(median(values))} ms (${round(Math.min(...values))} to ${round(Math.max(...values))})`;
      if (name === 'builtIn') {
        this.figure('built-in', spread);
        continue;
      }
      // The keeper may be 20% over each target.
      const most = limit && round(limit * (name === 'keeper' ? 1.2 : 1));
      const text = `${spread}, ${ratio < 0.5 ? `${round(1 / ratio)}× as fast` : `${round(ratio)}× the time`}`;
      this.figure(name, text, most && `at most ${most}× the time`, ratio <= most);
    }
  }
}
