import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import type { Context } from '../../platform/context.ts';

// A card's security code may not be stored. Between web and the worker it waits in Redis, encrypted, under an
// expiry. It is in no row, no job and no log.

export interface SecurityCodes {
  keep: (paymentId: string, code: string, until: Date) => Promise<void>;
  /** `unreadable` means that this process has another key, or none. */
  read: (paymentId: string) => Promise<{ code: string } | 'gone' | 'unreadable'>;
  /** It never fails: the expiry erases it too. */
  erase: (paymentId: string) => Promise<void>;
}

const CIPHER = 'aes-256-gcm';
const [IV_BYTES, TAG_BYTES] = [12, 16];

export function securityCodesIn({ redis, settings, now }: Context): SecurityCodes {
  const key = settings.payments.cardDataKey as Buffer;
  const nameOf = (paymentId: string): string => `vigia:security-code:${paymentId}`;
  return {
    async keep(paymentId, code, until) {
      const iv = randomBytes(IV_BYTES);
      const cipher = createCipheriv(CIPHER, key, iv).setAAD(Buffer.from(paymentId));
      const sealed = Buffer.concat([cipher.update(code.padEnd(4)), cipher.final()]);
      const life = Math.max(1, until.getTime() - now().getTime());
      await redis.set(nameOf(paymentId), Buffer.concat([iv, cipher.getAuthTag(), sealed]), 'PX', life);
    },
    async read(paymentId) {
      const stored = await redis.getBuffer(nameOf(paymentId));
      if (!stored) return 'gone';
      try {
        const decipher = createDecipheriv(CIPHER, key, stored.subarray(0, IV_BYTES), {
          authTagLength: TAG_BYTES,
        });
        decipher.setAAD(Buffer.from(paymentId)).setAuthTag(stored.subarray(IV_BYTES, IV_BYTES + TAG_BYTES));
        const opened = Buffer.concat([
          decipher.update(stored.subarray(IV_BYTES + TAG_BYTES)),
          decipher.final(),
        ]);
        return { code: opened.toString().trim() };
      } catch {
        return 'unreadable';
      }
    },
    async erase(paymentId) {
      await redis.del(nameOf(paymentId)).catch(() => 0);
    },
  };
}
