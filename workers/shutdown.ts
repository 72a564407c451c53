export const STOP_SIGNALS = ['SIGTERM', 'SIGINT', 'SIGHUP'] as const;

/** Resolves on the first signal to stop. Later ones are ignored, since a restart often sends two. */
export function stopSignal(): Promise<NodeJS.Signals> {
  return new Promise((resolve) => {
    for (const signal of STOP_SIGNALS) process.on(signal, resolve);
  });
}

/** SIGHUP comes from a terminal that has gone. Nobody asked for that stop, so a supervisor must see a failure. */
export function isAskedFor(signal: NodeJS.Signals): boolean {
  return signal !== 'SIGHUP';
}
