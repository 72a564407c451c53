import type { Request } from 'express';
import { endOf } from '../../platform/http/response.ts';
import { requireRole } from '../../platform/roles.ts';
import { SECOND } from '../../platform/time.ts';
import type { Runtime } from '../../ports/runtime.ts';
import type { Mount } from '../../ui/kit.ts';
import { link } from '../../ui/page.ts';
import { withFormFile } from '../../ui/upload.ts';
import { requireSize } from '../statements/file.ts';
import { receiveUpload } from '../statements/receive.ts';
import { awaitUpload, type Upload } from '../statements/uploads.ts';

export const mountUpload: Mount = (app, ctx, kit) => {
  app.post(link('/statements'), async (request, response) => {
    response.locals.back = link('/statements');
    requireRole(kit.operatorOf(response), 'payments');
    const upload = await receiveForm(ctx, request, kit.operatorOf(response).name);
    // Most files are done by then. The page of one that is not refreshes itself.
    await awaitUpload(ctx, upload, 3 * SECOND, endOf(ctx, response));
    response.redirect(303, link(`/statements/${upload.id}`));
  });
};

function receiveForm(ctx: Runtime, request: Request, operator: string): Promise<Upload> {
  requireSize(Number(request.headers['content-length']));
  const { view } = request.query;
  const about = {
    operator,
    isTrial: 'trial' in request.query,
    page: typeof view === 'string' ? view : undefined,
  };
  return withFormFile(request, operator, ({ stream, name }) =>
    receiveUpload(ctx, { stream, statedBytes: 0 }, { ...about, name }),
  );
}
