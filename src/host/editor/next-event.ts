import type * as vscode from 'vscode';

/** Resolves to true at the first event that matches, or to false once `timeoutMs` has passed. */
export function nextEvent<Value>(
  event: vscode.Event<Value>,
  timeoutMs: number | undefined,
  matches: (value: Value) => boolean = () => true,
): Promise<boolean> {
  return new Promise((resolve) => {
    const finish = (hasFired: boolean): void => {
      clearTimeout(timer);
      subscription.dispose();
      resolve(hasFired);
    };
    const timer = timeoutMs === undefined ? undefined : setTimeout(finish, timeoutMs, false);
    const subscription = event((value) => matches(value) && finish(true));
  });
}
