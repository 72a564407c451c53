import { CALL, FLEET, NETWORK, WEBHOOK } from './calls.ts';
import { FIELD, ZOD, ZOD_TYPE } from './fields.ts';
import { AMOUNT, FILE, FILE_KIND, FILE_REFUSAL, RECORD_FIELD, TRAILER_UNIT } from './files.ts';
import { message, type Template } from './message.ts';
import { CONNECTOR, ERP, PIED } from './orders.ts';
import { DAILY_FILE, PAYMENT, SALE } from './payments.ts';
import { TRYTON, TRYTON_ITEM, TRYTON_ITEMS } from './tryton.ts';

export type Groups = Record<string, Record<string, Template>>;

/** A message after the name of what it is about: a field, a method, a request id or a file. */
export const NAMED = {
  file: message('{name}: {refusal:fileRefusal}', '{name}: {refusal}'),
  word: message('{name:word}: {problem:ours}', '{name}: {problem}'),
};

/**
 * The first message that fits is the one. So those that end in anyone's text come before those that begin with it,
 * which would take the end of that text for their own.
 */
export const MESSAGES: Groups = {
  call: CALL,
  network: NETWORK,
  fleet: FLEET,
  webhook: WEBHOOK,
  pied: PIED,
  erp: ERP,
  connector: CONNECTOR,
  payment: PAYMENT,
  sale: SALE,
  dailyFile: DAILY_FILE,
  field: FIELD,
  zod: ZOD,
  fileRefusal: FILE_REFUSAL,
  tryton: TRYTON,
  file: FILE,
  named: NAMED,
  trytonItems: TRYTON_ITEMS,
  trytonItem: TRYTON_ITEM,
};

/** These stand only inside a message whose slot names their group. */
export const PARTS: Groups = {
  type: ZOD_TYPE,
  fileKind: FILE_KIND,
  recordField: RECORD_FIELD,
  trailerUnit: TRAILER_UNIT,
  amount: AMOUNT,
};
