import type { VNode } from 'preact';
import { link } from '../../ui/page.ts';

export const paymentPage = (id: string): string => `/payments/${id}`;

export function Links({ to, pageOf }: { to: string[]; pageOf: (subject: string) => string }): VNode {
  const links = to.map((subject) => (
    <div>
      <a href={link(pageOf(subject))}>{subject}</a>
    </div>
  ));
  return <>{links.length > 0 ? links : '0'}</>;
}
