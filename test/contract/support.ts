import { wire } from '../../cli/wiring.ts';
import { LOST_REQUEST, MAINTENANCE_PAGE, RESET_BEFORE } from '../../sandbox/faults.ts';
import { startWorld } from '../../sandbox/world.ts';
import { deadlineIn, openHttp } from '../../src/calls/http.ts';

/** Ways in which any system can fail to answer. No adapter may take one for a success, or for absence. */
export const NO_ANSWERS = [
  ['silence', LOST_REQUEST],
  ['a reset', RESET_BEFORE],
  ['a 502', { answer: { status: 502 } }],
  ['a redirect', { answer: { status: 307, headers: { location: '/' } } }],
  ['a web page in a 200', MAINTENANCE_PAGE],
];

/** The simulated world, the adapters as the product wires them to it, and a way to call. All end with the test. */
export async function wired({ onTestFinished }, settings = {}, choose) {
  const [world, http] = [await startWorld(), openHttp()];
  onTestFinished(() => Promise.all([world.stop(), http.close()]));
  const stores = { DATABASE_URL: 'postgres://127.0.0.1/none', REDIS_URL: 'redis://127.0.0.1' };
  const { systems } = await wire({ ...stores, ...world.settings, ...settings }, choose);
  onTestFinished(() => systems.erp?.close?.());
  return { world, systems, call: (request) => http.call(request, deadlineIn(2000)) };
}
