/** Where a poll stands. `seen` counts different orders, over all its passes. */
interface Position {
  page: number;
  pass: number;
  total: number | null;
  seen: number;
}

interface PageRead {
  total: number;
  listed: number;
  /** Different orders seen so far, this page's included. */
  seen: number;
}

// Each pass fills the gaps of the one before. Gaps after this many are not bad luck.
const MAX_PASSES = 4;

/**
 * PIED pages by offset, in an order that it does not state, so rows move while they are read.
 * A poll is complete only once it has seen as many different orders as PIED says there are.
 */
export function afterPage(
  { page, pass, total: before, seen: seenBefore }: Position,
  { total, listed, seen }: PageRead,
  pageSize: number,
): Position | 'complete' | 'short' {
  // Rows that left may have pulled unread ones back onto pages already read, and they still count as seen.
  const left = (before ?? 0) - total;
  if (left > 0 && page > 1 && total + left > (page - 1) * pageSize)
    return { page: Math.max(1, page - Math.ceil(left / pageSize)), pass, total, seen };

  const enough = seen >= total;
  if (enough && (pass > 1 || (seen === seenBefore && page * pageSize > total))) return 'complete';
  // A total of one full page may count only that page, so the next is still read.
  const isLastPage = listed < pageSize || (total > pageSize && page * pageSize >= total);
  const atEnd = listed === 0 || (enough ? isLastPage : page * listed >= total);
  if (!atEnd) return { page: page + 1, pass, total, seen };
  if (enough) return 'complete';
  return pass < MAX_PASSES ? { page: 1, pass: pass + 1, total, seen } : 'short';
}
