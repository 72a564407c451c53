import { asText, previewOrder } from '../src/orders/delivery/preview.ts';
import { getOrder } from '../src/orders/queries.ts';
import { inEnglish } from '../src/platform/message.ts';
import { connected } from './connected.ts';
import { type Output, print } from './output.ts';

export function preview(code: string, output: Output): Promise<void> {
  return connected(async (ctx) => {
    const order = await getOrder(ctx.db, code.trim());
    const shown = await previewOrder(ctx, order);
    if (!output.json) for (const warning of shown.warnings) console.error(`Warning: ${warning}`);
    if (shown.outcome !== 'ready') {
      if (output.json) print(output, shown, '');
      const fate = shown.outcome === 'rejected' ? 'be refused' : 'wait, and be tried again';
      throw new Error(`Order ${order.code} would ${fate}: ${inEnglish(shown.words)}`);
    }
    print(output, shown, asText(shown.request));
  });
}
