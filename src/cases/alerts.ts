import { listSome, voiceOf } from '../core/messages.ts';
import { post } from '../core/outbox.ts';
import type { Action } from '../platform/route.ts';
import type { Settings } from '../platform/settings.ts';
import type { Tx } from '../platform/transaction.ts';
import { type Alert, alertChannels } from './channels.ts';
import type { NewCase } from './kinds.ts';
import { wordsFor } from './words.ts';

export async function announce(
  tx: Tx,
  cases: readonly NewCase[],
  status: Alert['status'],
  by?: Action,
): Promise<void> {
  if (cases.length === 0) return;
  const voice = voiceOf(tx.settings);
  const alerts = cases.map((found): Alert => {
    const { kind, subject } = found;
    const words = wordsFor(voice, found);
    tx.logs.push([{ kind, subject }, `case ${status === 'open' ? 'opened' : 'closed'}`]);
    if (status === 'open') {
      const toDo = `${voice.say('What to do', 'O que fazer')}: ${words.toDo}`;
      const lines = [words.happened, toDo, ...consoleLink(tx.settings, words.page)];
      return { kind, subject, status, title: words.title, lines };
    }
    const how = by
      ? voice.say(`Closed by ${by.operator}`, `Fechado por ${by.operator}`) +
        (by.reason ? `: ${by.reason}` : '.')
      : (words.ended ?? voice.say('Its cause is gone.', 'A causa deixou de existir.'));
    const title = `${by ? voice.say('Closed', 'Fechado') : voice.say('Resolved', 'Resolvido')}: ${words.title}`;
    return { kind, subject, status, title, lines: [`${subject}: ${how}`] };
  });
  await postAlerts(tx, alerts);
}

export async function postAlerts(tx: Tx, alerts: readonly Alert[]): Promise<void> {
  const channels = Object.keys(alertChannels(tx.settings));
  await post(
    tx,
    channels.flatMap((channel) => alerts.map((payload) => ({ channel, topic: payload.kind, payload }))),
  );
}

/** Several alerts of one kind and status as one, with the first as its example. */
export function mergeAlerts(settings: Settings, first: Alert, others: readonly Alert[]): Alert {
  if (others.length === 0) return first;
  const voice = voiceOf(settings);
  const subjects = [first, ...others].map(({ subject }) => subject ?? '');
  return {
    ...first,
    subject: null,
    title: `${first.title} (${voice.number(subjects.length)} ${voice.say('cases', 'casos')})`,
    lines: [listSome(voice, subjects), voice.say('The first of them:', 'O primeiro deles:'), ...first.lines],
  };
}

export function consoleLink({ web }: Settings, page: string): string[] {
  return web.publicUrl ? [`${web.publicUrl}/console${page}`] : [];
}
