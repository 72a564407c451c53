import type { FormHTMLAttributes, VNode } from 'preact';
import { useVisit } from './page.ts';

/** Every form that acts. It says whom it was shown to, and does so first, since an upload is read as it comes. */
export function PostForm({ id, children, ...attributes }: FormHTMLAttributes<HTMLFormElement>): VNode {
  return (
    <form id={id} method="post" {...attributes}>
      <input type="hidden" name="shownTo" value={useVisit().operator} />
      {children}
    </form>
  );
}
