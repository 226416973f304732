import { outputOf } from './tools';

/** The modes of a terminal that decide what an interrupt key does. */
export interface Modes {
  /** ISIG. When it is off, the program reads every key for itself. */
  raisesSignals: boolean;
  /** The keys for SIGINT, SIGQUIT and SIGTSTP, in caret notation such as `^C`. */
  signalKeys: string[];
}

/** Assumed when the modes cannot be read, so that Ctrl-C is never held up. */
const USUAL_MODES: Modes = { raisesSignals: true, signalKeys: ['^C', '^\\', '^Z'] };

/** Node has no call that reads a terminal's modes, so this asks `stty`. */
export function readModes(terminalPath: string): Promise<Modes> {
  const fileOption = process.platform === 'linux' ? '-F' : '-f';
  return outputOf('stty', [fileOption, terminalPath, '-a']).then(parseModes, () => USUAL_MODES);
}

export function parseModes(output: string): Modes {
  const signalKeys = [...output.matchAll(/\b(?:intr|quit|susp) = (\S+);/g)].map(([, key]) => key);
  return { raisesSignals: !output.includes('-isig'), signalKeys };
}
