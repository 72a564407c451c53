import type { ComponentChildren, VNode } from 'preact';
import type { OperatorRole } from '../platform/roles.ts';
import { link, useVisit } from './page.ts';
import { PostForm } from './post-form.tsx';

export interface Button {
  label: string;
  /** The console path that it posts to. */
  to: string;
  /** What could go wrong, shown above the button. A button with one is never highlighted. */
  warning?: string | false;
  /** What the operator must tick before the press counts. */
  confirmation?: string | false;
  /** The version of the order, payment or hold that the page shows. A press is refused once that has changed. */
  version?: number;
  /** A reason is required unless this says otherwise, as on the `Post` that it leads to. */
  reason?: 'optional';
  /** Only an operator with this role sees it. */
  role: OperatorRole;
  /** Tells two forms about one subject on one page apart. */
  scope?: string;
}

interface ActionsProps {
  buttons: Button[];
  /** Further fields. */
  children?: ComponentChildren;
}

/** One reason, and the things that can be done for it. */
export function Actions({ buttons: all, children }: ActionsProps): VNode | null {
  const { say, here, may, now, mistakenForm, refused } = useVisit();
  const buttons = all.filter(({ role }) => may(role));
  const [first, last] = [buttons[0], buttons.at(-1)];
  if (!first || !last) return null;
  // A refresh finds the form again by this, to keep what is being typed in it.
  const id = (first.scope ?? 'form') + last.to.replace(/(?<=.)\/[^/]+$/, '');
  const isMistaken = mistakenForm === id;
  const needsReason = buttons.some(({ reason }) => reason !== 'optional');
  const hint = say('Reason', 'Motivo');
  return (
    <PostForm id={id} action={link(first.to)}>
      {/* Enter presses the first button. With several, that must be none of them. */}
      {buttons.length > 1 && <button type="submit" disabled hidden />}
      {children}
      {buttons.map(({ warning }) => warning && <p class="notice warn">{warning}</p>)}
      {buttons.map(
        ({ confirmation }) =>
          confirmation && (
            <label class="notice bad confirmation">
              <input type="checkbox" name="confirmed" />
              {confirmation}
            </label>
          ),
      )}
      <input type="hidden" name="back" value={here} />
      <input type="hidden" name="form" value={id} />
      <input type="hidden" name="view" value={now.getTime()} />
      {first.version !== undefined && (
        <input id={`${id}/version`} type="hidden" name="version" value={first.version} />
      )}
      <input
        id={`${id}/reason`}
        type="text"
        name="reason"
        value={refused?.id === id ? refused.reason : undefined}
        aria-required={needsReason}
        aria-invalid={isMistaken}
        aria-describedby={`${id}/mistake`}
        autoFocus={isMistaken}
        maxLength={1000}
        placeholder={needsReason ? hint : say('Reason (optional)', 'Motivo (opcional)')}
        aria-label={hint}
        autoComplete="off"
      />
      {buttons.map(({ label, to, reason, warning }, index) => (
        <button
          id={`${id}${to}/button`}
          type="submit"
          class={index === 0 && !reason && !warning ? 'primary' : undefined}
          data-reason={reason}
          formAction={link(to)}
        >
          {label}
        </button>
      ))}
      {needsReason && (
        <p id={`${id}/mistake`} class="mistake" data-kept hidden={!isMistaken}>
          {say('Write a reason first.', 'Escreva um motivo antes.')}
        </p>
      )}
      {/* The script fills this in. */}
      <p id={`${id}/changed`} class="notice warn changed" role="alert" data-kept hidden />
    </PostForm>
  );
}
