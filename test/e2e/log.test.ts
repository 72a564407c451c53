import { expect, test } from 'vitest';
import { launch } from '../support/processes.ts';

// The only thread of the pool is kept busy, so a line that is left to it is still unwritten at the end.
const logAnd = (end) => `
  import { pbkdf2 } from 'node:crypto';
  import { createLog, standardOutput } from './dist/src/platform/log.js';
  pbkdf2('busy', 'thread', 300_000, 32, 'sha256', () => {});
  const log = createLog('info', standardOutput());
  log.info('first');
  log.info('last');
  ${end};`;

test.for([
  ['exits', 'process.exit()'],
  ['is killed', "process.kill(process.pid, 'SIGKILL')"],
])('the log is whole and in order when the process %s', async ([, end]) => {
  const running = launch(process.execPath, ['--input-type=module', '--eval', logAnd(end)], {
    UV_THREADPOOL_SIZE: '1',
  });
  await running.exited;
  expect(running.stdout.match(/first|last/g)).toEqual(['first', 'last']);
});
