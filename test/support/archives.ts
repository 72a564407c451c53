import { buffer } from 'node:stream/consumers';
import writeWorkbook from 'write-excel-file/node';
import yazl from 'yazl';

/** `files` has each file's content under its name. */
export function zipOf(files) {
  const zip = new yazl.ZipFile();
  for (const [name, content] of Object.entries(files)) zip.addBuffer(Buffer.from(content), name);
  zip.end();
  return buffer(zip.outputStream);
}

/** `sheets` has each sheet's rows under its name. */
export function workbookOf(sheets) {
  const named = Object.entries(sheets).map(([sheet, data]) => ({ sheet, data, dateFormat: 'dd/mm/yyyy' }));
  return writeWorkbook(named).toBuffer();
}
