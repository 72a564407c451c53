import { z } from 'zod';
import type { Database } from '../../platform/db/database.ts';
import { DIVERGENCE_KINDS, type Finding } from './finding.ts';
import type { FileTotals } from './lines.ts';
import { fileTotals } from './lines.ts';
import type { Upload } from './uploads.ts';

const LISTED = 50_000;
const LISTED_ROWS = 100;

export const reconciliation = z
  .object({
    id: z.uuid().describe('Of this upload. The console has a page for it'),
    format: z.string().describe("Which of the acquirer's formats it is"),
    covers: z.array(z.string()).describe('The days for which it proves absence'),
    partial: z.boolean().describe('Whether it is an export that may leave sales out, and so covers no day'),
    sales: z.int().describe('Charges, not lines'),
    matched: z.int().describe('Those of a payment that Vigia knows'),
    foreign: z.int(),
    totals: fileTotals
      .nullable()
      .describe(
        "The money in it, of Vigia's sales alone. Null if it was applied by a release that kept no amounts",
      ),
    unnamedReversals: z
      .int()
      .describe('Cancellations and chargebacks that name no sale, and so cannot be matched'),
    cancelled: z.int().describe('Escalated payments that it shows were never charged'),
    reversals: z.int().describe('Cancellations and chargebacks that it writes on a payment'),
    unknownRowCount: z.int().describe('Rows whose status is not known. They count as no sale'),
    unknownRows: z
      .array(z.object({ line: z.int(), status: z.string(), requestId: z.string().nullable() }))
      .describe(`The first ${LISTED_ROWS}`),
    divergenceCount: z.int(),
    divergences: z
      .array(z.object({ kind: z.enum(DIVERGENCE_KINDS), requestId: z.string() }))
      .describe(`The first ${LISTED}`),
    nothingNew: z
      .boolean()
      .default(false)
      .describe(
        'Whether earlier files had shown all that it shows, so that it changed nothing. A trial does not tell',
      ),
    repeated: z
      .boolean()
      .describe('Whether these very bytes were applied before. The rest then tells of that time'),
  })
  .meta({ title: 'Reconciliation' });

export type Reconciliation = z.infer<typeof reconciliation>;

/** What is stored of a file that has been read, with its findings counted by kind. */
export type Summary = Pick<
  Reconciliation,
  'format' | 'covers' | 'partial' | 'sales' | 'matched' | 'foreign'
> & {
  findings: Partial<Record<Finding['kind'], number>>;
  totals?: FileTotals;
  nothingNew?: boolean;
};

/** The upload whose findings these are: this one, or the one that it repeats. The first release kept no findings. */
export async function originalOf(db: Database, upload: Upload): Promise<Upload | undefined> {
  if (upload.result) return upload;
  return db
    .selectFrom('uploads')
    .selectAll()
    .where('statementId', '=', upload.statementId)
    .where('result', 'is not', null)
    .$castTo<Upload>()
    .executeTakeFirst();
}

/** For an upload that has been read. With `listed` as 0 it has the counts alone. */
export async function resultOf(db: Database, upload: Upload, listed = LISTED): Promise<Reconciliation> {
  const original = await originalOf(db, upload);
  const { findings: counts, ...summary } =
    original?.result ?? (await summaryOfOld(db, upload.statementId as number));
  const countOf = (...kinds: Finding['kind'][]): number =>
    kinds.reduce((sum, kind) => sum + (counts[kind] ?? 0), 0);
  const findings = db
    .selectFrom('findings')
    .where('uploadId', '=', original?.id ?? upload.id)
    .orderBy('number');
  const unknown = await findings
    .select(['detail', 'requestId'])
    .where('kind', '=', 'unknown-status')
    .limit(LISTED_ROWS)
    .execute();
  return reconciliation.parse({
    id: upload.id,
    unnamedReversals: countOf('unnamed-reversal'),
    cancelled: countOf('never-charged'),
    reversals: countOf('cancellation', 'chargeback'),
    unknownRowCount: countOf('unknown-status'),
    unknownRows: unknown.map(({ detail, requestId }) => ({ ...unknownRowOf(detail), requestId })),
    divergenceCount: countOf(...DIVERGENCE_KINDS),
    divergences: original
      ? await findings
          .select(['kind', 'requestId'])
          .where('kind', 'in', DIVERGENCE_KINDS)
          .limit(listed)
          .execute()
      : await divergencesOfOld(db, upload.statementId as number, listed),
    repeated: original !== upload,
    ...summary,
    totals: summary.totals ?? (await totalsReadLater(db, upload.statementId)),
  });
}

async function totalsReadLater(db: Database, id: number | null): Promise<unknown> {
  const row = await db.selectFrom('statements').select('totals').where('id', '=', id).executeTakeFirst();
  return row?.totals ?? null;
}

export function unknownRowOf(detail: string | null): { line: number; status: string } {
  const [line, ...words] = (detail ?? '').split(' ');
  return { line: Number(line), status: words.join(' ') };
}

/** Those that it was the first to show, which were recorded at the moment that it was applied. */
function divergencesOfOld(db: Database, id: number, listed: number): Promise<unknown[]> {
  return db
    .selectFrom('divergences')
    .select(['kind', 'requestId'])
    .where('foundAt', '=', db.selectFrom('statements').select('appliedAt').where('id', '=', id))
    .orderBy('id')
    .limit(listed)
    .execute();
}

async function summaryOfOld(db: Database, id: number): Promise<Summary & { divergenceCount: number }> {
  const row = await db.selectFrom('statements').selectAll().where('id', '=', id).executeTakeFirstOrThrow();
  const { format, covers, sales, matched, foreignSales: foreign, divergences: divergenceCount } = row;
  return {
    format,
    covers,
    sales,
    matched,
    foreign,
    divergenceCount,
    partial: format === 'portal',
    findings: {},
  };
}
