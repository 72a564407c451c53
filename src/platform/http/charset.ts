import iconv from 'iconv-lite';

/** A body in UTF-8, from the character set that its `Content-Type` declares. */
export function inUtf8(body: Buffer, contentType: unknown): Buffer {
  const charset = otherCharsetOf(contentType);
  return charset ? Buffer.from(iconv.decode(body, charset)) : body;
}

function otherCharsetOf(contentType: unknown): string | undefined {
  const charset = /;\s*charset\s*=\s*"?([\w.:-]+)/i.exec(String(contentType))?.[1];
  return charset && !/^(utf-?8|(us-)?ascii)$/i.test(charset) && iconv.encodingExists(charset)
    ? charset
    : undefined;
}
