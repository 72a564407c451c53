import { type Dispatcher, request } from 'undici';
import { loginOf } from '../../calls/http.ts';
import { Failure } from '../../platform/failure.ts';
import { MINUTE } from '../../platform/time.ts';
import { DAILY_FILE } from '../messages.ts';

const REDIRECTS = [301, 302, 303, 307, 308];
const MOST_REDIRECTS = 5;

/** Gives the answer at the end of any redirects. The caller reads or dumps its body. */
export async function download(url: string, signal: AbortSignal): Promise<Dispatcher.ResponseData> {
  const options = { headers: loginOf(url), headersTimeout: MINUTE, bodyTimeout: MINUTE, signal };
  let place = new URL(url);
  for (let followed = 0; followed <= MOST_REDIRECTS; followed++) {
    const answer = await request(place, options);
    const { location } = answer.headers;
    if (!REDIRECTS.includes(answer.statusCode) || typeof location !== 'string') return answer;
    await answer.body.dump();
    place = redirected(place, location);
  }
  throw new Failure(DAILY_FILE.endlessRedirects({ limit: MOST_REDIRECTS }));
}

/** The login goes along, and the file can lead to refunds. So a redirect keeps to its host, and never gives up TLS. */
export function redirected(from: URL, location: string): URL {
  const to = new URL(location, from);
  if (to.hostname === from.hostname && [from.protocol, 'https:'].includes(to.protocol)) return to;
  // The rest of the address may hold a secret.
  throw new Failure(DAILY_FILE.redirectedAway({ place: `${to.protocol}//${to.host}` }));
}
