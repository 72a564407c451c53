import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { ROOT } from './processes.ts';

/**
 * The claim is only worked out, and is written once the call has ended. The call is logged after that, since a logged
 * call with no claim is a sign of a rewind, which would stop all calls before any did harm.
 */
export const SENDING_COMMIT = {
  file: 'src/calls/once.js',
  cuts: [
    [
      'await engine.rows.claim(onlyIf(), seen, begin, lease.id)',
      'begin(seen, { settings: engine.settings, now: engine.now() })',
    ],
    ['const { claimed,', 'let { claimed,'],
    ['await engine.logCall(', 'const logCall = () => engine.logCall('],
    [
      'const rule =',
      `const begin = (row, moment) => call.claim(row, lease, moment);
      claimed = (await engine.rows.claim(breaker.staysUnheld(), seen, begin, lease.id)) ?? seen;
      if (isAwaited(call.callOf(claimed), lease.id)) await logCall();
      $&`,
    ],
  ],
};

/** A copy of the build with one safeguard taken out, to show that a judge can fail. Gives the copy's folder. */
export function buildWithout(safeguards, name) {
  if (!safeguards[name]) throw new Error(`--without takes one of: ${Object.keys(safeguards).join(', ')}`);
  const { file, cuts } = safeguards[name];
  const copy = `${ROOT}.vigia/without-${name}`;
  cpSync(`${ROOT}dist`, copy, { recursive: true });
  const cut = cuts.reduce(
    (code, [from, to]) => {
      if (!code.includes(from)) throw new Error(`${file} no longer has: ${from}`);
      return code.replace(from, to);
    },
    readFileSync(`${copy}/${file}`, 'utf8'),
  );
  writeFileSync(`${copy}/${file}`, cut);
  return copy;
}
