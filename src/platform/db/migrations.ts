// Made from the folder of the same name by `npm run docs`. Do not edit.

import { orders } from './migrations/001-orders.ts';
import { polls } from './migrations/002-polls.ts';
import { payments } from './migrations/003-payments.ts';
import { statements } from './migrations/004-statements.ts';
import { consoleSupport } from './migrations/005-console.ts';
import { engine } from './migrations/006-engine.ts';
import { readBack } from './migrations/007-read-back.ts';
import { fleet } from './migrations/008-fleet.ts';
import { rewindCare } from './migrations/009-rewinds.ts';
import { checkout } from './migrations/010-checkout.ts';
import { uploads } from './migrations/011-uploads.ts';
import { audit } from './migrations/012-audit.ts';
import { sessions } from './migrations/013-sessions.ts';
import { erasure } from './migrations/014-erasure.ts';
import { search } from './migrations/015-search.ts';
import { looks } from './migrations/016-looks.ts';
import { forgottenSales } from './migrations/017-forgotten-sales.ts';
import { oneWay } from './migrations/018-one-way.ts';
import { retryAfter } from './migrations/019-retry-after.ts';
import { orderChecks } from './migrations/020-order-checks.ts';
import { calls } from './migrations/021-calls.ts';
import { names } from './migrations/022-names.ts';
import { plans } from './migrations/024-plans.ts';
import { storedMessages } from './migrations/025-messages.ts';
import { monitors } from './migrations/026-monitors.ts';
import { personalData } from './migrations/027-parties.ts';
import { journal } from './migrations/028-journal.ts';
import { proof } from './migrations/029-proof.ts';
import { orderStanding } from './migrations/030-order-standing.ts';
import { paymentSearch } from './migrations/031-payment-search.ts';
import { calmCases } from './migrations/032-calm-cases.ts';
import { unpaidErasure } from './migrations/034-unpaid-erasure.ts';
import { captures } from './migrations/035-captures.ts';
import { traces } from './migrations/036-traces.ts';
import { largeRecords } from './migrations/037-large-records.ts';
import { cheaperCheck } from './migrations/038-cheaper-check.ts';
import { connectorStore } from './migrations/039-connector-store.ts';

export const MIGRATIONS: Record<string, string> = {
  '001-orders': orders,
  '002-polls': polls,
  '003-payments': payments,
  '004-statements': statements,
  '005-console': consoleSupport,
  '006-engine': engine,
  '007-read-back': readBack,
  '008-fleet': fleet,
  '009-rewinds': rewindCare,
  '010-checkout': checkout,
  '011-uploads': uploads,
  '012-audit': audit,
  '013-sessions': sessions,
  '014-erasure': erasure,
  '015-search': search,
  '016-looks': looks,
  '017-forgotten-sales': forgottenSales,
  '018-one-way': oneWay,
  '019-retry-after': retryAfter,
  '020-order-checks': orderChecks,
  '021-calls': calls,
  '022-names': names,
  '024-plans': plans,
  '025-messages': storedMessages,
  '026-monitors': monitors,
  '027-parties': personalData,
  '028-journal': journal,
  '029-proof': proof,
  '030-order-standing': orderStanding,
  '031-payment-search': paymentSearch,
  '032-calm-cases': calmCases,
  '034-unpaid-erasure': unpaidErasure,
  '035-captures': captures,
  '036-traces': traces,
  '037-large-records': largeRecords,
  '038-cheaper-check': cheaperCheck,
  '039-connector-store': connectorStore,
};

export const NEWEST_MIGRATION = Object.keys(MIGRATIONS).at(-1) as string;
