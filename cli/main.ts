#!/usr/bin/env node
import { setFlagsFromString } from 'node:v8';
import { Command, Option } from 'commander';
import { VERSION } from '../src/platform/release.ts';
import { STOP_SIGNALS } from '../workers/shutdown.ts';
import { failIfOutputFails, printEnd, tellSuddenEnds } from './ending.ts';
import { explain } from './explain.ts';

// Each subcommand is loaded only when it runs, so that a worker carries no web server and no sandbox.

// Left to itself on a large machine, V8 lets the heap grow to several times what is in use, and lets the garbage of
// large bodies pile up. A process must fit in 256 MB.
setFlagsFromString('--optimize-for-size');
setFlagsFromString('--heap-growing-percent=60');

const program = new Command('vigia')
  .description('Paid PIED orders to an ERP, and card payments through Cielo, each exactly once')
  .version(VERSION)
  .showSuggestionAfterError(false);

// `web` and `worker` log their own end. They and the sandbox finish their work on a signal.
program.hook('preAction', (_, chosen) => {
  if (['web', 'worker'].includes(chosen.name())) return;
  tellSuddenEnds(printEnd, chosen.name() === 'sandbox' ? [] : STOP_SIGNALS);
  failIfOutputFails();
});

function command(usage: string, description: string): Command {
  return program
    .command(usage)
    .description(description)
    .option('--json', 'print only JSON on standard output');
}

command('sandbox', 'run the whole fleet on this machine, against simulated outside systems')
  .addOption(
    new Option('--play <story>', 'act out a story').choices([
      'orders',
      'outage',
      'ambiguous',
      'restore',
      'proof',
    ]),
  )
  .action(async (options) => (await import('./sandbox.ts')).sandbox(options));

command('migrate', 'bring the schema up to date').action(async (options) =>
  (await import('./migrate.ts')).migrateCommand(options),
);

command('web', 'serve the webhook, the API, the console and Bull Board on PORT').action(async () =>
  (await import('./web.ts')).web(),
);

command('worker', 'work the queues of some roles')
  .argument('[role...]', 'normalize, upsert, dispatch, pied, payments, scheduler; none means all')
  .action(async (roles) => (await import('./worker.ts')).worker(roles));

command('doctor', 'check the settings, both stores, the processes and each outside system, changing nothing')
  .option('--test-alert', 'also send one alert to each channel')
  .action(async (options) => (await import('./doctor.ts')).doctor(options));

command('status', 'show the state of the whole fleet').action(async (options) =>
  (await import('./status.ts')).status(options),
);

command('preview', 'print the request that the ERP would get for an order, changing nothing there')
  .argument('<code>', "the order's code")
  .action(async (code, options) => (await import('./preview.ts')).preview(code, options));

command('poll', 'poll PIED now')
  .option('--since <date>', 'backfill every order changed since this date')
  .action(async (options) => (await import('./poll.ts')).poll(options));

command('watchdog', 'say when silence would raise an alert; needs no store')
  .requiredOption('--last-webhook <time>', 'an ISO time; business time if it names no zone')
  .action(async (options) => (await import('./watchdog.ts')).watchdog(options));

command('mark-entered', 'mark orders as already in the ERP')
  .argument('<file>', 'order codes, one a line or in a spreadsheet, as CSV or .xlsx')
  .option('--column <heading>', 'the column that holds the codes, where that is not plain')
  .option('--reason <text>', "for the orders' history")
  .option('--dry-run', 'count, and change nothing')
  .action(async (file, options) => (await import('./mark-entered.ts')).markEnteredCommand(file, options));

command('restored', 'declare that the database has gone back to an earlier copy').action(async (options) =>
  (await import('./restored.ts')).restored(options),
);

command('reconcile', "apply the acquirer's statement")
  .argument('<file>', "a CIELO03 file, the portal's CSV or .xlsx, or a ZIP that holds one")
  .option('--dry-run', 'report, and change nothing')
  .action(async (file, options) => (await import('./reconcile.ts')).reconcile(file, options));

command('proof', 'check some days afresh, and set PIED against the ERP, and Vigia against the acquirer')
  .option('--from <day>', 'the first day, as 2026-09-01; by default the last')
  .option('--to <day>', 'the last day; by default yesterday')
  .option('--erp-list <file>', "an export of the ERP's sales, as CSV or .xlsx, in place of its lookup")
  .option('--column <heading>', "the export's column of codes, where that is not plain")
  .option('--total-column <heading>', "the export's column of totals, where that is not plain")
  .action(async (options) => (await import('./proof.ts')).proof(options));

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
