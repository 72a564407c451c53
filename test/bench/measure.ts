import { readFileSync } from 'node:fs';

export const percentile = (values, share) =>
  values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))];
export const median = (values) => percentile(values, 0.5);
export const round = (value, digits = 0) => Number(value.toFixed(digits));

export async function seconds(work) {
  const started = performance.now();
  await work();
  return (performance.now() - started) / 1000;
}

/** The most memory that a running process has held, in MB. Linux only. */
export function peakMemory(pid) {
  return round(Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024);
}

/** The CPU time of a running process and its children, living or ended, in milliseconds. Linux only. */
export function cpuMs(pid) {
  const ticks = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 15);
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean);
  return [...ticks.map((count) => 10 * count), ...children.map(cpuMs)].reduce((sum, ms) => sum + ms);
}

/** A promise that does not hold fails the run. A missed target of speed is only reported. */
export function must(holds, promise) {
  console.log(`${holds ? 'holds ' : 'BROKEN'} ${promise}`);
  if (!holds) process.exitCode = 1;
}

export function target(isMet, what) {
  console.log(`${isMet ? 'met   ' : 'MISSED'} ${what}`);
}
