// A run's state in words, for a row, a tab and the command line. The first few characters must tell the state.

import type { Translate } from '../base/text';
import type { Problem } from '../verdict/problem';
import type { RunInfo, Wait } from './info';

const MAX_NAMES = 3;

export function describeState(t: Translate, run: RunInfo, now = Date.now()): string {
  if (run.isSuspended && run.state !== 'stopping') return t('suspended');
  switch (run.state) {
    case 'waiting':
      return describeWait(t, run.wait ?? { reason: 'shell' }, now);
    case 'starting':
      return t('starting');
    case 'running':
      return t('running');
    case 'broken':
      return run.lostPort && !run.problem ? t('not listening on :{0}', run.lostPort) : describeProblem(t, run.problem);
    case 'stopping':
      return t('stopping');
    case 'stopped':
      return t('stopped');
    case 'failed':
      if (run.gaveUpAfter) return t('gave up after {0} failures in a row', run.gaveUpAfter);
      return run.error ? t('failed to start') : t('failed ({0})', run.status ?? '?');
    case 'finished':
      return run.isReady === false ? t('finished, not ready') : t('finished');
  }
}

export function describeWait(t: Translate, wait: Wait, now: number): string {
  switch (wait.reason) {
    case 'dependencies':
      return t('waiting for {0}', listNames(wait.names));
    case 'blocked':
      return t('blocked by {0}', listNames(wait.names));
    case 'stops':
      return t('waiting for {0} to stop', listNames(wait.names));
    case 'retry':
      return t('retry in {0} s', Math.max(Math.ceil((wait.until - now) / 1000), 1));
    case 'shell':
      return t('waiting for the shell');
    case 'program':
      return t('waiting for {0} to exit', wait.program);
  }
}

export function describeProblem(t: Translate, { kind, count }: Partial<Problem> = {}): string {
  if (kind === 'crashed') return t('crashed');
  if (!count) return t('failing');
  if (kind === 'failing') return t('{0} failing', count);
  return count === 1 ? t('1 error') : t('{0} errors', count);
}

/** Why a run is not ready, if it has a rule that does not hold. */
export function describeUnready(t: Translate, { unready }: RunInfo): string | undefined {
  if (unready?.rule === 'port') return t('Not ready: it is not listening on port {0}.', unready.port);
  if (unready?.rule === 'text') return t('Not ready: it has not printed the text of "ready".');
  if (unready?.status) return t('Not ready: the command of "ready" exits with status {0}.', unready.status);
  return unready && t('Not ready: the command of "ready" has not succeeded yet.');
}

function listNames(names: string[]): string {
  return [...names.slice(0, MAX_NAMES), ...(names.length > MAX_NAMES ? [`+${names.length - MAX_NAMES}`] : [])].join(
    ', ',
  );
}
