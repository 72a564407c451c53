import { randomBytes } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { UNKNOWN_SKU } from '../../../sandbox/erp.ts';
import { createFaults } from '../../../sandbox/faults.ts';
import { serve } from '../../../sandbox/server.ts';

/** What every stand-in keeps, whatever its style. An entry's `body` has the field names of the default contract. */
export function openBooks() {
  const ledger = [];
  const [inserts, lookups] = [createFaults(), createFaults()];
  const entriesOf = (code) => ledger.filter((entry) => entry.code === code);
  const secrets = [];
  const customers = [];

  function enter(code, body) {
    const entry = { id: 7001 + ledger.length, code, body };
    ledger.push(entry);
    return entry;
  }

  return {
    ledger,
    customers,
    inserts,
    lookups,
    entriesOf,
    /** The part of each key and session that no encoding changes, so that a test can search for it. */
    secrets,
    typeIn: (code) => enter(code, null),
    newSecret(suffix = '') {
      secrets.push(randomBytes(12).toString('hex'));
      return secrets.at(-1) + suffix;
    },
    addCustomer(fields) {
      customers.push({ id: 301 + customers.length, ...fields });
      return customers.at(-1);
    },
    /** `refuse` and `accept` put the verdict in the style's own words. */
    inserting: (code, body, { refuse, accept }) => ({
      fault: inserts.take(code),
      act() {
        if (!body.customer) return refuse('Cliente não cadastrado');
        const unknown = body.items.find(({ sku }) => sku === UNKNOWN_SKU);
        return unknown ? refuse(`Produto não cadastrado [${unknown.sku}]`) : accept(enter(code, body));
      },
    }),
    lookingUp: (code, reply) => ({ fault: lookups.take(code), act: () => reply(entriesOf(code)) }),
  };
}

/** Characters that JSON, forms and XML each write in their own way. A key that holds them is harder to mask. */
export const AWKWARD = '+/&"<';

/** `connector` is a path from this folder, and `login` holds the settings that its connector needs. */
export async function startStandIn(books, connector, login, handle) {
  const server = await serve(handle);
  const ERP_CONNECTOR = fileURLToPath(new URL(connector, import.meta.url));
  const settings = { ERP_CONNECTOR, ERP_URL: server.url, ERP_LOOKUP_URL: '', ERP_TOKEN: '', ...login };
  return { ...books, ...server, settings };
}
