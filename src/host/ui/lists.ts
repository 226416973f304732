import * as vscode from 'vscode';

/** Describes the first `max` items, and then says how many more there are. */
export function listAtMost<Item>(max: number, items: Item[], describe: (item: Item) => string): string[] {
  const more = items.length > max ? [vscode.l10n.t('…and {0} more', items.length - max)] : [];
  return [...items.slice(0, max).map((item) => describe(item)), ...more];
}
