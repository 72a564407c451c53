import { Command, Option } from 'commander';
import { VERSION } from '../src/platform/release.ts';

// Each subcommand is loaded only when it runs, so that a worker carries no web server and no sandbox.

export const program = new Command('vigia')
  .description('Paid PIED orders to an ERP, and card payments through Cielo, each exactly once')
  .version(VERSION)
  .showSuggestionAfterError(false);

/** `more` is in the command's own help and in the manual, but not in the list of commands. */
function command(name: string, summary: string, more = ''): Command {
  return program
    .command(name)
    .summary(summary)
    .description(`${summary}. ${more}`.trim())
    .option('--json', 'print only JSON on standard output');
}

command(
  'sandbox',
  'run the whole fleet on this machine, against simulated outside systems',
  'Of the settings it reads only `PORT`, `LOCALE`, `LOG_LEVEL` and, unless `CIELO_MERCHANT_ID` marks the shop as a live one, `SHOP_WEBHOOK_URL` and `SHOP_WEBHOOK_SECRET`.',
)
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

command('migrate', 'bring the schema up to date', 'It refuses one that a later release has migrated.').action(
  async (options) => (await import('./migrate.ts')).migrateCommand(options),
);

command('web', 'serve the webhook, the API, the console and Bull Board on PORT').action(async () =>
  (await import('./web.ts')).web(),
);

command('worker', 'work the queues of those roles, or of all if none is named')
  .argument('[role...]', 'normalize, upsert, dispatch, pied, payments, scheduler; none means all')
  .action(async (roles) => (await import('./worker.ts')).worker(roles));

command(
  'doctor',
  'check the settings, stores, processes and outside systems, changing no record',
  'It exits 1 if a check fails, but not for a warning.',
)
  .option('--test-alert', 'also send one alert to each channel')
  .action(async (options) => (await import('./doctor.ts')).doctor(options));

command('status', 'show the state of the whole fleet', 'The JSON is that of `GET /v1/status`.').action(
  async (options) => (await import('./status.ts')).status(options),
);

command(
  'preview',
  'print the request that the ERP would get for an order, changing nothing there',
  'Secrets are masked. The JSON is `{outcome, request, warnings}`. It exits 1 if the request cannot be built.',
)
  .argument('<code>', "the order's code")
  .action(async (code, options) => (await import('./preview.ts')).preview(code, options));

command('poll', 'poll PIED now', 'It needs no worker, and resumes a run that was interrupted.')
  .option('--since <date>', 'backfill every order changed since this date')
  .action(async (options) => (await import('./poll.ts')).poll(options));

command(
  'watchdog',
  'say when silence would raise an alert, using no store',
  'The JSON is `{alertAt, ruler}`.',
)
  .requiredOption('--last-webhook <time>', 'an ISO time; business time if it names no zone')
  .action(async (options) => (await import('./watchdog.ts')).watchdog(options));

command('mark-entered', 'mark orders as already in the ERP')
  .argument('<file>', 'order codes, one a line or in a spreadsheet, as CSV or .xlsx')
  .option('--column <heading>', 'the column that holds the codes, where that is not plain')
  .option('--reason <text>', "for the orders' history")
  .option('--dry-run', 'count, and change nothing')
  .action(async (file, options) => (await import('./mark-entered.ts')).markEnteredCommand(file, options));

command(
  'restored',
  'declare that the database has gone back to an earlier copy',
  'It replays the journal, and prints any case that opens.',
).action(async (options) => (await import('./restored.ts')).restored(options));

command('reconcile', "apply the acquirer's statement", 'The JSON is that of `POST /v1/statements`.')
  .argument('<file>', "a CIELO03 file, the portal's CSV or .xlsx, or a ZIP that holds one")
  .option('--dry-run', 'report, and change nothing')
  .action(async (file, options) => (await import('./reconcile.ts')).reconcile(file, options));

command(
  'proof',
  'check some days afresh, and set PIED against the ERP, and Vigia against the acquirer',
  'The JSON is that of `GET /v1/proof`. It exits 1 if a verdict is `disagrees`.',
)
  .option('--from <day>', 'the first day, as 2026-09-01; by default the last')
  .option('--to <day>', 'the last day; by default yesterday')
  .option('--erp-list <file>', "an export of the ERP's sales, as CSV or .xlsx, in place of its lookup")
  .option('--column <heading>', "the export's column of codes, where that is not plain")
  .option('--total-column <heading>', "the export's column of totals, where that is not plain")
  .action(async (options) => (await import('./proof.ts')).proof(options));
