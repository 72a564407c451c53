import type { Readable } from 'node:stream';
import busboy from 'busboy';
import type { Request } from 'express';
import { requireSize } from '../statements/file.ts';
import { receiveUpload } from '../statements/receive.ts';
import { type Upload } from '../statements/uploads.ts';
import { Problem } from '../../platform/http/problem.ts';
import type { Runtime } from '../../ports/runtime.ts';

const brokenForm = (): Problem =>
  new Problem(400, 'invalid-request', {
    en: 'The form has no file, or was cut short.',
    ptBR: 'O formulário veio sem arquivo, ou chegou incompleto.',
  });

/** Stores the one file of a browser's form. */
export async function receiveForm(ctx: Runtime, request: Request, operator: string): Promise<Upload> {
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
