import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { ROOT } from './processes.ts';

/** The claim is only worked out, and is written once the call has ended. */
export const SENDING_COMMIT = {
  file: 'src/calls/once.js',
  cuts: [
    [
      'await engine.rows.claim(onlyIf(), seen, begin)',
      '{ row: begin(seen, { settings: engine.settings, now: engine.now() }), isJournaled: true }',
    ],
    ['const { claimed,', 'let { claimed,'],
    [
      'const rule =',
      `const begin = (row, moment) => call.claim(row, lease, moment);
      claimed = (await engine.rows.claim(breaker.staysUnheld(), seen, begin))?.row ?? seen;
      $&`,
    ],
  ],
};

/** A copy of the build with one safeguard taken out, to show that a judge can fail. Gives the copy's folder. */
export function buildWithout(safeguards, name) {
  if (!safeguards[name]) throw new Error(`--without takes one of: ${Object.keys(safeguards).join(', ')}`);
  const { file, cuts } = safeguards[name];
  const copy = `${ROOT}.vigia/without-${name}`;
  cpSync(`${ROOT}dist`, copy, { recursive: true, filter: (path) => !/\.(map|d\.ts)$/.test(path) });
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

/** Without it, a capture with no clear answer is sent again at once. */
export const CAPTURE_ONCE = {
  file: 'src/payments/captures/outcomes.js',
  cuts: [["answer.kind === 'never-left' ||", "answer.kind === 'unknown' || $&"]],
};

/** Without it, a payment is cancelled and its hold stays. */
export const HOLD_VOID = {
  file: 'src/payments/captures/request.js',
  cuts: [['return oweRefund(', "return move(payment, 'cancelled', why, moment) ?? oweRefund("]],
};
