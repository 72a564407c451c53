// Search reads `payment_terms`, so nothing reads this index, and every change of a payment wrote to it.
const unusedIndex = `
drop index payments_by_customer;
`;

// Postgres knows nothing of a new column until a tenth of the table has changed, and meanwhile passes over its index.
// An empty table is left alone: plans that are made for one read it whole, and a prepared statement keeps its plan.
const statistics = `
do $$ begin
  if exists (select from payments) then analyze payments, calls; end if;
end $$;
`;

export const plans = [unusedIndex, statistics].join('');
