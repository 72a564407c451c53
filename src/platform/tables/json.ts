import type { ColumnType } from 'kysely';

/** Written as JSON text, read back parsed. Its shape belongs to the feature that owns the table. */
export type Json = ColumnType<unknown, string, string>;
