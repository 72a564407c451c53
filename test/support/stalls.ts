import { ROLE_NAMES } from '../../workers/roles.ts';
import { eventually } from './eventually.ts';

const stopped = (name) => async (cluster) => {
  await cluster[name].stop();
  return cluster[name].start;
};

const killed = (type) => async (cluster) => {
  await cluster.ofType(type).kill();
  return () => cluster.start(type);
};

const OTHERS = ROLE_NAMES.filter((role) => role !== 'dispatch').join(' ');

/** Ways to stop the fleet. `begin` gives the function that ends it, and `names` is what the alert must say. */
export const STALLS = {
  'Redis stopped': {
    types: ['web', 'dispatch', OTHERS],
    begin: stopped('redis'),
    names: /cannot write to Redis.*ECONNREFUSED/s,
  },
  'Postgres stopped': {
    types: ['web', 'dispatch', OTHERS],
    begin: stopped('postgres'),
    names: /cannot write to Postgres.*ECONNREFUSED/s,
  },
  'every worker gone': {
    types: ['web', 'worker'],
    begin: killed('worker'),
    names: /running for: normalize, upsert, dispatch, pied, payments, scheduler/,
  },
  'one role missing': {
    types: ['web', 'dispatch', OTHERS],
    begin: killed('dispatch'),
    names: /running for: dispatch\./,
  },
};

/** Waits until every process has reported. */
export const allReport = (cluster) =>
  eventually(async () => (await cluster.get('/v1/status')).processes.length === cluster.processes.size);
