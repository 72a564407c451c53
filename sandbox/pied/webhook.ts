export interface Webhook {
  secret: string;
  /** Unset while the webhook is off. */
  url?: string | undefined;
  timeout: number;
  /** What PIED's dashboard does: the only way to switch the webhook on. */
  register: (url: string) => void;
  /** Gives the answer's status, if there was one. An event that is missed is never sent again. */
  send: (event: string, data: unknown) => Promise<number | undefined>;
}

/** As the real one does, it switches itself off after a timeout or a 404, and tells nobody. */
export function createWebhook(): Webhook {
  const webhook: Webhook = {
    secret: 'sandbox',
    timeout: 5000,
    register(url) {
      webhook.url = url;
    },
    async send(event, data) {
      if (!webhook.url) return undefined;
      try {
        const response = await fetch(webhook.url, {
          method: 'POST',
          headers: { authorization: `Bearer ${webhook.secret}`, 'content-type': 'application/json' },
          body: JSON.stringify({ event, data }),
          signal: AbortSignal.timeout(webhook.timeout),
        });
        await response.arrayBuffer();
        if (response.status === 404) webhook.url = undefined;
        return response.status;
      } catch (error) {
        if ((error as Error).name === 'TimeoutError') webhook.url = undefined;
        return undefined;
      }
    },
  };
  return webhook;
}
