import * as v from 'valibot';
import type * as vscode from 'vscode';
import { sameSize, type Size } from '../../core/base/size';
import { inBackground } from '../log';

const KEY = 'tabSize';
const sizeSchema = v.object({ columns: v.number(), rows: v.number() });
/** A window that is being resized gives its tabs many sizes. Only one that lasts this long is stored. */
const SETTLE_MS = 300;

/** The size for a session that has no tab yet: that of the last whole tab in this workspace, or else in any. */
export class StartingSize {
  value: Size | undefined;
  private timer: NodeJS.Timeout | undefined;

  /** The first of `stores` that has a size counts, and all are written. */
  constructor(private readonly stores: vscode.Memento[]) {
    this.value = stores.map((store) => store.get(KEY)).find((stored) => v.is(sizeSchema, stored));
  }

  note({ columns, rows }: Size): void {
    if (this.value && sameSize(this.value, { columns, rows })) return;
    this.value = { columns, rows };
    clearTimeout(this.timer);
    this.timer = setTimeout(
      () => this.stores.forEach((store) => inBackground(store.update(KEY, this.value))),
      SETTLE_MS,
    );
  }
}
