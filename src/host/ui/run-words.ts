// A run's state in words. A row begins with these, so the first few characters must tell the state.

import * as vscode from 'vscode';
import type { RunInfo, Wait } from '../../core/run/info';
import type { Problem } from '../../core/verdict/problem';
import { asText } from '../text';
import { formatTimeRunning } from './durations';
import { listAtMost } from './lists';

const MAX_NAMES = 3;
const MAX_PORTS = 4;

export function describeRun(run: RunInfo, now: number): string[] {
  switch (run.state) {
    case 'waiting':
      return [describeWait(run.wait ?? { reason: 'shell' }, now)];
    case 'starting':
      return [run.isSuspended ? vscode.l10n.t('suspended') : vscode.l10n.t('starting'), portsOf(run)];
    case 'running':
      return run.isSuspended
        ? [vscode.l10n.t('suspended')]
        : [portsOf(run), formatTimeRunning(now - (run.startedAt ?? now))];
    case 'broken':
      return [describeProblem(run.problem), portsOf(run)];
    case 'stopping':
      return [vscode.l10n.t('stopping')];
    case 'stopped':
      return [vscode.l10n.t('stopped')];
    case 'failed':
      return [run.status ? vscode.l10n.t('failed ({0})', run.status) : vscode.l10n.t('failed to start')];
    case 'finished':
      return [vscode.l10n.t('finished')];
  }
}

export function describeWait(wait: Wait, now: number): string {
  switch (wait.reason) {
    case 'dependencies':
      return vscode.l10n.t('waiting for {0}', listNames(wait.names));
    case 'blocked':
      return vscode.l10n.t('blocked by {0}', listNames(wait.names));
    case 'stops':
      return vscode.l10n.t('waiting for {0} to stop', listNames(wait.names));
    case 'retry':
      return vscode.l10n.t('retry in {0} s', Math.max(Math.ceil((wait.until - now) / 1000), 1));
    case 'shell':
      return vscode.l10n.t('waiting for the shell');
    case 'program':
      return vscode.l10n.t('waiting for {0} to exit', asText(wait.program, 40));
    case 'typedText':
      return vscode.l10n.t('waiting for an empty prompt');
  }
}

export function describeProblem({ kind, count }: Partial<Problem> = {}): string {
  if (kind === 'crashed') return vscode.l10n.t('crashed');
  if (!count) return vscode.l10n.t('failing');
  if (kind === 'failing') return vscode.l10n.t('{0} failing', count);
  return count === 1 ? vscode.l10n.t('1 error') : vscode.l10n.t('{0} errors', count);
}

export function listNames(names: string[], max = MAX_NAMES): string {
  return listAtMost(max, names, (name) => asText(name, 80)).join(', ');
}

/** Those on which the run listens, or else that of the first address that it printed. */
function portsOf({ ports, addresses }: RunInfo): string {
  const printed = addresses.slice(0, 1).map((address) => {
    const { port, protocol } = new URL(address);
    return port || (protocol === 'https:' ? 443 : 80);
  });
  const all = ports.length > 0 ? ports : printed;
  return [...all.slice(0, MAX_PORTS).map((port) => `:${port}`), ...(all.length > MAX_PORTS ? ['…'] : [])].join(' ');
}
