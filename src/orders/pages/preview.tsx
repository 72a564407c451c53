import type { VNode } from 'preact';
import { inWords } from '../../platform/message.ts';
import { describeError } from '../../platform/text.ts';
import { MINUTE, SECOND, within } from '../../platform/time.ts';
import type { Runtime } from '../../ports/runtime.ts';
import { useVisit } from '../../ui/page.ts';
import { Card } from '../../ui/parts.tsx';
import { asText, type Preview, previewOrder } from '../delivery/preview.ts';
import type { StoredOrder } from '../order.ts';

/** Gives nothing while the preview is still being made. */
export type Previews = (order: StoredOrder) => Promise<Preview | undefined>;

const PAGE_WAITS = 3 * SECOND;

/** A connector's preview calls the ERP, and a page refreshes every few seconds, so each is kept for a while. */
export function keptPreviews(ctx: Runtime): Previews {
  const kept = new Map<string, Promise<Preview>>();
  const keepFor = Math.min(MINUTE, 3 * ctx.settings.timings.sweep.interval);

  async function make(key: string, order: StoredOrder): Promise<Preview> {
    try {
      return await previewOrder(ctx, order);
    } catch (error) {
      return { outcome: 'failed', words: describeError(error), warnings: [] };
    } finally {
      setTimeout(() => kept.delete(key), keepFor).unref();
    }
  }

  return (order) => {
    const key = [
      order.code,
      order.version,
      ...(order.facts?.content.claims.map(({ eventId }) => eventId) ?? []),
    ].join();
    const preview = kept.get(key) ?? make(key, order);
    kept.set(key, preview);
    return within(PAGE_WAITS, preview).catch(() => undefined);
  };
}

export function PreviewCard({ preview }: { preview: Preview | undefined }): VNode {
  const visit = useVisit();
  const { say } = visit;
  const fates = {
    rejected: say('It would be refused:', 'Ele seria recusado:'),
    failed: say('The request cannot be made now:', 'Não é possível montar a requisição agora:'),
  };
  return (
    <Card title={say('What the ERP would get', 'O que o ERP receberia')}>
      {!preview && <p class="soft">{say('Still asking the ERP…', 'Ainda consultando o ERP…')}</p>}
      {preview?.warnings.map((warning) => (
        <p class="notice warn">{warning}</p>
      ))}
      {preview?.outcome === 'ready' ? (
        <details>
          <summary>
            {say('The request, with secrets masked', 'A requisição, com os segredos ocultos')}
          </summary>
          <pre>{asText(preview.request)}</pre>
        </details>
      ) : (
        preview && (
          <p class="notice bad">
            {fates[preview.outcome]} {inWords(visit, preview.words)}
          </p>
        )
      )}
    </Card>
  );
}
