// No event says that another extension has changed its environment collection (1.96 to 1.139). All collections in an
// extension host are of one class, though, so the methods that change them can be observed through our own.
// test/ui/environment.test.ts notices if that stops working.

import * as vscode from 'vscode';

const CHANGING_METHODS = ['replace', 'append', 'prepend', 'delete', 'clear'];

type Method = (...args: unknown[]) => unknown;

/** Calls `listener` whenever a collection may have changed. Undefined in an editor where that cannot be seen. */
export function watchCollections(
  ownCollection: vscode.EnvironmentVariableCollection,
  listener: () => void,
): vscode.Disposable | undefined {
  const prototype = Object.getPrototypeOf(ownCollection) as Record<string, Method>;
  const isShared = (name: string): boolean =>
    !Object.hasOwn(ownCollection, name) && Object.getOwnPropertyDescriptor(prototype, name)?.writable === true;
  if (!CHANGING_METHODS.every(isShared)) return undefined;

  const observe = (name: string): vscode.Disposable => {
    const original = prototype[name];
    function observed(this: unknown, ...args: unknown[]): unknown {
      listener();
      return original.apply(this, args);
    }
    prototype[name] = observed;
    return new vscode.Disposable(() => {
      if (prototype[name] === observed) prototype[name] = original;
    });
  };
  return vscode.Disposable.from(...CHANGING_METHODS.map(observe));
}
