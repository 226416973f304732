// A run's state in words. A row begins with these, so the first few characters must tell the state.

import * as vscode from 'vscode';
import type { Translate } from '../../core/base/text';
import type { RunInfo } from '../../core/run/info';
import { describeState } from '../../core/run/words';
import { portOf } from '../../core/verdict/addresses';
import { asText } from '../text';
import { formatTimeRunning } from './durations';
import { listAtMost } from './lists';

const MAX_NAMES = 3;
const MAX_PORTS = 4;

/** For the words of core/run/words.ts. */
export const translate: Translate = (template, ...args) =>
  vscode.l10n.t(template, ...args.map((text) => asText(`${text}`)));

export function describeRun(run: RunInfo, now: number): string[] {
  if (run.state === 'running' && !run.isSuspended)
    return [portsOf(run), formatTimeRunning(now - (run.startedAt ?? now))];
  return [describeState(translate, run, now), run.state === 'stopping' || run.isSuspended ? '' : portsOf(run)];
}

export function listNames(names: string[], max = MAX_NAMES): string {
  return listAtMost(max, names, (name) => asText(name, 80)).join(', ');
}

/** Those on which the run listens, or else that of the first address that it printed. */
function portsOf({ ports, addresses }: RunInfo): string {
  const all = ports.length > 0 ? ports : addresses.slice(0, 1).map(portOf);
  return [...all.slice(0, MAX_PORTS).map((port) => `:${port}`), ...(all.length > MAX_PORTS ? ['…'] : [])].join(' ');
}
