export const BACKENDS = ['memory', 'keeper'];

/** The keeper may be 20% over each target. */
export function allowance(backend) {
  return backend === 'keeper' ? 1.2 : 1;
}

export function median(values) {
  const sorted = [...values].sort((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export function round(value) {
  return Number(value.toPrecision(3));
}

/** Prints each figure as it comes, in Markdown tables, and counts the targets missed. */
export class Report {
  missed = 0;

  heading(text, columns = ['measure', 'result', 'target']) {
    console.log(`\n### ${text}\n`);
    this.row(columns);
    console.log(`|${'---|'.repeat(columns.length)}`);
  }

  row(cells) {
    console.log(`| ${cells.join(' | ')} |`);
  }

  /** What to print after a figure that has a target. */
  verdict(isMet) {
    if (!isMet) this.missed++;
    return isMet ? '' : ', **missed**';
  }

  figure(name, text, target, isMet) {
    this.row([name.trim(), text + (target ? this.verdict(isMet) : ''), target ?? '']);
  }

  /** A figure whose target is an upper bound. */
  atMost(name, value, unit, most) {
    this.figure(name, `${round(value)} ${unit}`, `at most ${round(most)} ${unit}`, value <= most);
  }

  /** `targets` has, for each rival, how many times as fast as that one a session must be. */
  times(samples, targets) {
    for (const [name, values] of Object.entries(samples)) {
      const time = `${round(median(values))} ms (${round(Math.min(...values))} to ${round(Math.max(...values))})`;
      if (!BACKENDS.includes(name)) this.figure(name, time);
      for (const [rival, target] of BACKENDS.includes(name) ? Object.entries(targets) : []) {
        const speed = median(samples[rival]) / median(values);
        const least = target / allowance(name);
        this.figure(name, `${time}: ${round(speed)}×`, `${round(least)}× as fast as ${rival}`, speed >= least);
      }
    }
  }
}
