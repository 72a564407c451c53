import type { Readable } from 'node:stream';
import busboy from 'busboy';
import type { Request } from 'express';
import type { Context } from '../../platform/context.ts';
import { Problem } from '../../platform/problem.ts';
import { applyStatement, type Reconciliation } from '../../statements/apply.ts';
import { requireSize, withDownloaded } from '../../statements/file.ts';

const brokenForm = (): Problem =>
  new Problem(400, 'invalid-request', 'The form has no file, or was cut short.');

/** Applies the one file of a browser's form. */
export async function applyUpload(ctx: Context, request: Request, operator: string): Promise<Reconciliation> {
  requireSize(Number(request.headers['content-length']));
  const { file, name } = await firstFile(request).catch(() => Promise.reject(brokenForm()));
  return withDownloaded(file, 0, (path) => applyStatement(ctx, { path, name, operator })).catch(
    (error: unknown) => Promise.reject(file.errored ? brokenForm() : error),
  );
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
      resolve({ file: file.on('error', reject), name: filename || 'upload' }),
    );
  });
}
