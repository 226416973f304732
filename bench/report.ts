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

/** Prints each figure as it comes, and counts the targets missed. */
export class Report {
  missed = 0;

  heading(text) {
    console.log(`\n${text}`);
  }

  figure(name, text, target, isMet) {
    if (target && !isMet) this.missed++;
    const verdict = target ? `${isMet ? 'met   ' : 'MISSED'} ${target}` : '';
    console.log(`  ${name.padEnd(44)}${text.padEnd(30)}${verdict}`.trimEnd());
  }

  /** A figure whose target is an upper bound. */
  atMost(name, value, unit, most) {
    this.figure(name, `${round(value)} ${unit}`, `at most ${round(most)} ${unit}`, value <= most);
  }

  /** `targets` has, for each rival, how many times as fast as that one a session must be. */
  times(samples, targets) {
    for (const [name, values] of Object.entries(samples)) {
      this.figure(name, `${round(median(values))} ms (${round(Math.min(...values))} to ${round(Math.max(...values))})`);
      if (!BACKENDS.includes(name)) continue;
      for (const [rival, target] of Object.entries(targets)) {
        const speed = median(samples[rival]) / median(values);
        const least = target / allowance(name);
        this.figure(`  against ${rival}`, `${round(speed)}× as fast`, `at least ${round(least)}×`, speed >= least);
      }
    }
  }
}
