import { describeError } from './errors';

export interface Disposable {
  dispose(): void;
}

export type Event<T> = (listener: (value: T) => void) => Disposable;

/** It is never given terminal content. */
export interface Log {
  error(message: string): void;
}

/** An event source whose listeners cannot harm it or one another by throwing. */
export class Emitter<T> {
  private listeners: readonly { call: (value: T) => void }[] = [];
  private readonly queue: T[] = [];

  constructor(
    private readonly log: Log,
    private readonly handleDemand?: (wanted: boolean) => void,
  ) {}

  readonly event: Event<T> = (call) => {
    const entry = { call };
    this.replaceListeners([...this.listeners, entry]);
    return { dispose: () => this.replaceListeners(this.listeners.filter((other) => other !== entry)) };
  };

  /** An event that a listener causes waits for the present one, so that every listener hears the same order. */
  fire(value: T): void {
    if (this.queue.push(value) > 1) return;
    try {
      for (const next of this.queue) this.deliver(next);
    } finally {
      this.queue.length = 0;
    }
  }

  private deliver(value: T): void {
    for (const listener of this.listeners) {
      try {
        if (this.listeners.includes(listener)) listener.call(value);
      } catch (error) {
        // Only where, not what: a listener's message may quote the output it was given.
        this.log.error(`A listener threw ${originOf(error)}`);
      }
    }
  }

  private replaceListeners(listeners: typeof this.listeners): void {
    const wasWanted = this.listeners.length > 0;
    this.listeners = listeners;
    if (wasWanted !== listeners.length > 0) this.handleDemand?.(!wasWanted);
  }
}

function originOf(error: unknown): string {
  if (!(error instanceof Error)) return `a ${typeof error}`;
  const frames = (error.stack ?? '').replace(describeError(error), '').split('\n');
  return `${error.name} ${frames.find((frame) => /^\s+at /.test(frame))?.trim() ?? ''}`;
}
