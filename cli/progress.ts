import { SingleBar } from 'cli-progress';

interface Progress {
  update: (done: number, total: number, note: string) => void;
  stop: () => void;
}

/** A bar on standard error. Where that is no terminal, a line every ten seconds. */
export function showProgress(): Progress {
  const bar = new SingleBar({
    format: '[{bar}] {percentage}% {note}',
    noTTYOutput: true,
    notTTYSchedule: 10_000,
    barsize: 30,
  });
  return {
    update(done, total, note) {
      if (!bar.isActive) bar.start(total, done, { note });
      bar.setTotal(total);
      bar.update(done, { note });
    },
    stop: () => bar.stop(),
  };
}
