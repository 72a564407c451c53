import { readStatus } from '../src/health/status.ts';
import { describeProcess } from '../src/work/processes.ts';
import { connected } from './connected.ts';
import { type Output, print } from './output.ts';

export function status(output: Output): Promise<void> {
  return connected(async (ctx) => {
    const current = await readStatus(ctx);
    const { processes, troubles, ...rest } = current;
    const lines = [
      ...Object.entries(rest).map(([name, value]) => `${name.padEnd(14)} ${show(value)}`),
      ...troubles.map(({ kind, subject }) => `${'trouble'.padEnd(14)} ${kind} ${subject}`),
      ...processes.map((live) => `${'process'.padEnd(14)} ${describeProcess(live)}`),
    ];
    print(output, current, lines.join('\n'));
  });
}

function show(value: unknown): string {
  if (value === null) return 'none';
  if (value instanceof Date) return value.toISOString();
  if (typeof value !== 'object') return String(value as string);
  return Object.entries(value)
    .map(([name, part]) => `${name} ${show(part)}`)
    .join(', ');
}
