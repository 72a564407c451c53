import { expect } from 'vitest';

export const proofOf = (fleet, from, to = from) => fleet.get(`/v1/proof?from=${from}&to=${to}`);

/** Asks for a fresh check, and gives the proof once it has ended. */
export async function checkProof(fleet, from, to = from) {
  const asked = await fleet.post('/v1/proof', { from, to });
  expect(asked.status, asked.text).toBe(202);
  return fleet.until(async () => {
    const proof = await proofOf(fleet, from, to);
    return !proof.checking && proof;
  });
}
