import { z } from 'zod';

const GOOGLE = 'https://accounts.google.com';

// Some providers write a boolean as text.
const isTrue = (claim: unknown): boolean => ['true', '1'].includes(String(claim));

const claimsSchema = z.looseObject({ email: z.string() });

/** Whether the claims say anything about who owns the address. If not, the provider must be asked. */
export function speaksOfEmail(claims: object): boolean {
  return 'email' in claims && ('email_verified' in claims || 'xms_edov' in claims);
}

/** The address that the provider says belongs to this person now. At many, anyone can give an account any address. */
export function vouchedEmail(issuer: string, claims: unknown): string | undefined {
  const { data } = claimsSchema.safeParse(claims);
  // Entra ID has no `email_verified`. Its `xms_edov` says that the tenant owns the address's domain.
  if (!data || !isTrue(data.email_verified ?? data.xms_edov)) return undefined;
  // A private Google account keeps an outside address as verified even after that mailbox has changed hands.
  // Only a Workspace account has `hd`.
  const isOutside = issuer === GOOGLE && !data.hd && !/@gmail\.com$/i.test(data.email);
  return isOutside ? undefined : data.email;
}
