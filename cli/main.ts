#!/usr/bin/env node
import { setFlagsFromString } from 'node:v8';
import { STOP_SIGNALS } from '../workers/shutdown.ts';
import { program } from './commands.ts';
import { failIfOutputFails, printEnd, tellSuddenEnds } from './ending.ts';
import { explain } from './explain.ts';

// Left to itself on a large machine, V8 lets the heap grow to several times what is in use, and lets the garbage of
// large bodies pile up. A process must fit in 256 MB.
setFlagsFromString('--optimize-for-size');
setFlagsFromString('--heap-growing-percent=60');

// `web` and `worker` log their own end. They and the sandbox finish their work on a signal.
program.hook('preAction', (_, chosen) => {
  if (['web', 'worker'].includes(chosen.name())) return;
  tellSuddenEnds(printEnd, chosen.name() === 'sandbox' ? [] : STOP_SIGNALS);
  failIfOutputFails();
});

try {
  await program.parseAsync();
} catch (error) {
  console.error(`vigia: ${explain(error)}`);
  process.exitCode = 1;
}
// A connection to a store that is down may never close.
process.stdout.write('', (error) => {
  // The stream itself would report it only after the exit.
  if (error) process.stdout.emit('error', error);
  process.exit();
});
