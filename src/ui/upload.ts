import type { Readable } from 'node:stream';
import busboy from 'busboy';
import type { Request } from 'express';
import { Problem } from '../platform/http/problem.ts';
import { requireShownTo } from './form.ts';

interface FormFile {
  stream: Readable;
  name: string;
  /** The text fields that come before the file in its form. */
  fields: Map<string, string>;
}

const LIMITS = { files: 1, fields: 10, fieldSize: 1000 };

const brokenForm = (): Problem =>
  new Problem(400, 'invalid-request', {
    en: 'The form has no file, or was cut short.',
    ptBR: 'O formulário veio sem arquivo, ou chegou incompleto.',
  });

/** Gives `use` the one file of a browser's form, as it comes. */
export async function withFormFile<T>(
  request: Request,
  operator: string,
  use: (file: FormFile) => Promise<T>,
): Promise<T> {
  const file = await firstFile(request).catch(() => Promise.reject(brokenForm()));
  requireShownTo(operator, file.fields.get('shownTo'));
  return use(file).catch((error: unknown) => Promise.reject(file.stream.errored ? brokenForm() : error));
}

function firstFile(request: Request): Promise<FormFile> {
  return new Promise((resolve, reject) => {
    const fields = new Map<string, string>();
    const form = request.pipe(busboy({ headers: request.headers, defParamCharset: 'utf8', limits: LIMITS }));
    request.on('error', (error) => form.destroy(error));
    // A stream that fails while nobody is listening would end the process.
    form.on('error', reject).on('close', reject);
    form.on('field', (name, value) => fields.set(name, value));
    form.on('file', (_, stream, { filename }) =>
      resolve({ stream: stream.on('error', reject), name: filename || '–', fields }),
    );
  });
}
