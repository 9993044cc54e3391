/** A value that tells its listeners whenever it is set. */
export class Observable<Value> {
  private readonly listeners = new Set<(value: Value) => void>();

  constructor(private current: Value) {}

  get value(): Value {
    return this.current;
  }

  set(value: Value): void {
    this.current = value;
    for (const listener of [...this.listeners]) listener(value);
  }

  /** Adds a listener, and returns the function that removes it. */
  listen(listener: (value: Value) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }
}

/** Wraps a job so that all the calls made while it runs cause only one further run. */
export function coalesced(job: () => Promise<void>): () => Promise<void> {
  let running: Promise<void> | null = null;
  let isWanted = false;
  const drain = async () => {
    try {
      while (isWanted) {
        isWanted = false;
        await job();
      }
    } finally {
      running = null;
    }
  };
  return () => {
    isWanted = true;
    return (running ??= drain());
  };
}
