import type { Database } from '../db/database.ts';

/** The time that the database lost, or may have. */
export interface Gap {
  noticedAt: Date;
  /** The journal had all of it. */
  isCovered: boolean;
  /** When a poll that began after the noticing ended, once all that it read is merged. */
  polledAt: Date | null;
}

export type Rewind = Gap & { copyFrom: Date | null };

export function lastRewind(db: Database): Promise<Rewind | undefined> {
  return db
    .selectFrom('rewinds')
    .select(['copyFrom', 'noticedAt', 'isCovered', 'polledAt'])
    .orderBy('id', 'desc')
    .limit(1)
    .executeTakeFirst();
}

/** The case that reports a gap. */
export const GAP_CASE = { kind: 'database-rewound', subject: 'database' } as const;
