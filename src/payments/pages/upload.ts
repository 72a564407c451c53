import type { Readable } from 'node:stream';
import busboy from 'busboy';
import type { Request } from 'express';
import { Problem } from '../../platform/http/problem.ts';
import { endOf } from '../../platform/http/response.ts';
import { requireRole } from '../../platform/roles.ts';
import { SECOND } from '../../platform/time.ts';
import type { Runtime } from '../../ports/runtime.ts';
import type { Mount } from '../../ui/kit.ts';
import { link } from '../../ui/page.ts';
import { requireSize } from '../statements/file.ts';
import { receiveUpload } from '../statements/receive.ts';
import { awaitUpload, type Upload } from '../statements/uploads.ts';

const brokenForm = (): Problem =>
  new Problem(400, 'invalid-request', {
    en: 'The form has no file, or was cut short.',
    ptBR: 'O formulário veio sem arquivo, ou chegou incompleto.',
  });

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

/** Stores the one file of a browser's form. */
async function receiveForm(ctx: Runtime, request: Request, operator: string): Promise<Upload> {
  requireSize(Number(request.headers['content-length']));
  const { file, name } = await firstFile(request).catch(() => Promise.reject(brokenForm()));
  const { view } = request.query;
  return receiveUpload(
    ctx,
    { stream: file, statedBytes: 0 },
    { name, operator, isTrial: 'trial' in request.query, page: typeof view === 'string' ? view : undefined },
  ).catch((error: unknown) => Promise.reject(file.errored ? brokenForm() : error));
}

function firstFile(request: Request): Promise<{ file: Readable; name: string }> {
  return new Promise((resolve, reject) => {
    const form = request.pipe(
      busboy({ headers: request.headers, defParamCharset: 'utf8', limits: { files: 1 } }),
    );
    request.on('error', (error) => form.destroy(error));
    // A stream that fails while nobody is listening would end the process.
    form.on('error', reject).on('close', reject);
    form.on('file', (_, file, { filename }) =>
      resolve({ file: file.on('error', reject), name: filename || '–' }),
    );
  });
}
