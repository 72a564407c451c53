/** One line of a statement that bears on a sale. */
export interface Entry {
  /** The same on every line of one sale. */
  key: string;
  tid: string | null;
  /** The request id, for a sale of ours. */
  reference: string | null;
  isSale: boolean;
  /** 1 where the line cancels or charges back a sale, -1 where it undoes that. */
  reversal: -1 | 0 | 1;
  isChargeback: boolean;
  /** Of the whole sale, never of one instalment. */
  amountCents: number;
  /** `YYYY-MM-DD HH:MM:SS` in business time, from a file that proves which days it covers. */
  soldAt: string | null;
}

/** What a file says of itself, known once it has been read to its end. */
export interface Heading {
  format: 'cielo03' | 'portal';
  /** The days whose sales its header promises, as ISO dates. */
  days: string[];
}

export type Entries = AsyncGenerator<Entry, Heading>;

/** A spreadsheet may drop leading zeros or change the case, so no comparison depends on them. */
export function comparableTid(tid: string): string | null {
  return tid.trim().toUpperCase().replace(/^0+/, '') || null;
}
