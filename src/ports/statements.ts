/** Reads the acquirer's files of sales. */
export interface StatementReader {
  /** Which files it takes, as a phrase for the person who uploads one. */
  takes: { en: string; ptBR: string };
  /** How long before and after it was sent a sale may be dated in a file. */
  saleDated: { before: number; after: number };
  /** How many days after its own a refund may be listed: one that Vigia's void made, and one made in any other way. */
  refundListedWithin: { byVoid: number; otherwise: number };
  /** Refuses a file that it cannot read whole, with a `Problem`. `onRead` hears how many bytes are done. */
  read: (path: string, onRead?: (bytes: number) => void) => Entries;
}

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
  /** How much the line reverses, or 0 where the file does not say. */
  reversedCents: number;
  /** For a row whose status the reader does not know. It is no sale. */
  unknown?: { line: number; status: string };
  /** Of the whole sale, never of one instalment. */
  amountCents: number;
  /** `YYYY-MM-DD HH:MM:SS` in business time, from a file that proves which days it covers. */
  soldAt: string | null;
  /** What the acquirer keeps of this line, where the file says. Below zero where it gives a fee back. */
  feeCents: number | null;
  /** The ISO date on which a reversal was posted, where the file says. */
  postedOn: string | null;
}

/** What a file says of itself, known once it has been read to its end. */
export interface Heading {
  /** One word, which is stored with the file. */
  format: string;
  /** The days whose sales its header promises, as ISO dates. None for a file that may be partial. */
  days: string[];
}

export type Entries = AsyncGenerator<Entry, Heading>;

/** A spreadsheet may drop leading zeros or change the case, so no comparison depends on them. */
export function comparableTid(tid: string | null): string | null {
  return tid?.trim().toUpperCase().replace(/^0+/, '') || null;
}

/** A day of 480,000 sales is 350 MiB. */
export const MAX_STATEMENT_BYTES = 512 * 1024 * 1024;
