import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { ROOT } from '../support/processes.ts';

const CUTS = {
  // The claim is rolled back, and made again only once the call has ended.
  'sending-commit': [
    'src/platform/call-once.js',
    [
      'await transact(ctx, (tx) => unsafe.claim(tx, attempt))',
      'await transact(ctx, async (tx) => { throw [await unsafe.claim(tx, attempt)]; }).catch((thrown) => thrown[0])',
    ],
    [
      '(tx) => unsafe.record(tx, outcome, claim)',
      'async (tx) => (await unsafe.claim(tx, attempt), unsafe.record(tx, outcome, claim))',
    ],
  ],
  sweep: ['src/operations/sweep.js', ['export async function sweep(ctx) {', '$& return;']],
};

/** The harm that each safeguard prevents. A run that fails in another way shows nothing. */
export const HARM_WITHOUT = {
  'sending-commit': ['orders doubled', 'sales sent twice'],
  sweep: ['paid orders lost', 'charges with no purchase'],
};

/** A copy of the build with one safeguard taken out, to show that the judge can fail. Gives its command's path. */
export function buildWithout(safeguard) {
  if (!CUTS[safeguard]) throw new Error(`--without takes one of: ${Object.keys(CUTS).join(', ')}`);
  const [file, ...cuts] = CUTS[safeguard];
  const copy = `${ROOT}.vigia/without-${safeguard}`;
  mkdirSync(copy, { recursive: true });
  cpSync(`${ROOT}dist`, copy, { recursive: true });
  const cut = cuts.reduce(
    (code, [from, to]) => {
      if (!code.includes(from)) throw new Error(`${file} no longer has: ${from}`);
      return code.replace(from, to);
    },
    readFileSync(`${copy}/${file}`, 'utf8'),
  );
  writeFileSync(`${copy}/${file}`, cut);
  return `${copy}/cli/main.js`;
}
