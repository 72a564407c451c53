import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { channelOf, listenTo } from './channels.ts';
import type { Log } from './log.ts';
import type { Connection } from './redis.ts';
import { describeError } from './text.ts';
import { SECOND } from './time.ts';

// A card's security code may reach no disk, even encrypted. The web that took it holds it in memory, and hands it
// to the worker that asks, over Redis's pub/sub, which Redis never writes down. It is encrypted on the way.

export interface SecurityCodes {
  /** Fails if no worker could ask for it. */
  hold: (paymentId: string, code: string, forMs: number) => Promise<void>;
  /** `gone` means that no web answered, and `unreadable` that this process has another key, or none. */
  read: (paymentId: string) => Promise<{ code: string } | 'gone' | 'unreadable'>;
  /** It never fails: the code's time runs out too. */
  erase: (paymentId: string) => Promise<void>;
  /** For a web that is stopping. It takes no more codes, and gives the workers a moment to use those that it has. */
  drain: () => Promise<void>;
}

// A web that has lost Redis connects again within a second, and hears nothing that was asked meanwhile.
const [ASKS, ASK_EVERY] = [5, SECOND];

// Nearly every sale is answered in 3 seconds.
const DRAIN_WITHIN = 5 * SECOND;

/** It uses the process's own connection, and only from the first code on. */
export function openSecurityCodes(redis: Connection, key: Buffer | undefined, log: Log): SecurityCodes {
  const named = (name: string): string => channelOf(redis, `security-code:${name}`);
  const [wanted, given, used] = [named('wanted'), named('given'), named('used')];
  const held = new Map<string, { sealed: string; expiry: NodeJS.Timeout }>();
  const news = new EventEmitter().setMaxListeners(0);
  let isDraining = false;

  function drop(paymentId: string): void {
    clearTimeout(held.get(paymentId)?.expiry);
    held.delete(paymentId);
    if (held.size === 0) news.emit('empty');
  }

  function give(paymentId: string): void {
    const code = held.get(paymentId);
    if (!code) return;
    // The error itself quotes the command, and so the sealed code.
    redis
      .publish(given, `${paymentId} ${code.sealed}`)
      .catch((error) => log.warn({ reason: describeError(error) }, 'could not hand over a security code'));
  }

  redis.on('message', (channel: string, message: string) => {
    const [paymentId = '', sealed = ''] = message.split(' ');
    if (channel === wanted) give(paymentId);
    if (channel === given) news.emit(`given ${paymentId}`, sealed);
    if (channel === used) drop(paymentId);
  });

  function next(event: string, withinMs: number): Promise<string[]> {
    return once(news, event, { signal: AbortSignal.timeout(withinMs) }).catch(() => []);
  }

  return {
    async hold(paymentId, code, forMs) {
      await listenTo(redis, wanted, used);
      if (isDraining) throw new Error('this web is stopping');
      drop(paymentId);
      const expiry = setTimeout(drop, forMs, paymentId).unref();
      held.set(paymentId, { sealed: seal(key as Buffer, paymentId, code), expiry });
    },
    async read(paymentId) {
      if (!key) return 'unreadable';
      await listenTo(redis, given);
      for (let asks = 0; asks < ASKS; asks++) {
        const [[sealed]] = await Promise.all([
          next(`given ${paymentId}`, ASK_EVERY),
          redis.publish(wanted, paymentId),
        ]);
        if (sealed) return unseal(key, paymentId, sealed);
      }
      return 'gone';
    },
    async erase(paymentId) {
      await redis.publish(used, paymentId).catch(() => 0);
    },
    async drain() {
      isDraining = true;
      if (held.size > 0) await next('empty', DRAIN_WITHIN);
    },
  };
}

const CIPHER = 'aes-256-gcm';
const [IV_BYTES, TAG_BYTES] = [12, 16];

function seal(key: Buffer, paymentId: string, code: string): string {
  const iv = randomBytes(IV_BYTES);
  const cipher = createCipheriv(CIPHER, key, iv).setAAD(Buffer.from(paymentId));
  const encrypted = Buffer.concat([cipher.update(code.padEnd(4)), cipher.final()]);
  return Buffer.concat([iv, cipher.getAuthTag(), encrypted]).toString('base64');
}

function unseal(key: Buffer, paymentId: string, sealed: string): { code: string } | 'unreadable' {
  const bytes = Buffer.from(sealed, 'base64');
  try {
    const decipher = createDecipheriv(CIPHER, key, bytes.subarray(0, IV_BYTES), { authTagLength: TAG_BYTES });
    decipher.setAAD(Buffer.from(paymentId)).setAuthTag(bytes.subarray(IV_BYTES, IV_BYTES + TAG_BYTES));
    const opened = Buffer.concat([decipher.update(bytes.subarray(IV_BYTES + TAG_BYTES)), decipher.final()]);
    return { code: opened.toString().trim() };
  } catch {
    return 'unreadable';
  }
}
