import { sql } from 'kysely';
import { CALL } from '../../calls/messages.ts';
import { type CaseKind, EXAMPLE_TIME } from '../../cases/kind.ts';
import type { Lateness, Monitor } from '../../cases/monitor.ts';
import { lastAnswer } from '../../cases/words.ts';
import type { Message } from '../../platform/message.ts';
import { msBetween } from '../../platform/time.ts';

/** The subject is the channel's name, and `setting` is where it was in the settings. */
interface ChannelTrouble extends Lateness {
  setting: string;
}

export const ALERTS_FAILING: CaseKind<ChannelTrouble> = {
  name: 'alerts-failing',
  gravity: 'urgent',
  audience: 'fleet',
  words: (language, channel, { setting, since, answer }) => ({
    title: language.say('A channel is not taking alerts', 'Um canal não está recebendo os alertas'),
    happened:
      language.say(
        `Alerts for ${channel} (${setting}) have been waiting since ${language.time(since)}, so whoever reads it is told of no case. They are kept and retried.`,
        `Há alertas para ${channel} (${setting}) aguardando desde ${language.time(since)}, então quem lê esse canal não fica sabendo dos casos. Eles estão guardados e são reenviados.`,
      ) + lastAnswer(language, answer),
    toDo: language.say(
      'Run vigia doctor --test-alert, and correct or remove that address. Meanwhile, follow the open cases in the console.',
      'Rode vigia doctor --test-alert, e corrija ou remova esse endereço. Enquanto isso, acompanhe os casos abertos no console.',
    ),
    page: '',
  }),
  runbook: {
    section: 'fleet',
    english: {
      means:
        'One [alert channel](deployment.md#alerts) has refused its alerts for five minutes. Vigia keeps them',
      toDo: 'Run `vigia doctor --test-alert`, and correct or remove that address. The waiting alerts go to the new one',
      closes: 'by itself',
    },
    portuguese: [
      'Um dos canais de alerta, como um chat ou o e-mail, recusa as mensagens há cinco minutos. O Vigia as guarda, e avisa os outros canais. Enquanto isso, acompanhe os casos pelo console.',
      '**Equipe técnica:** rode `vigia doctor --test-alert`, e corrija ou remova o endereço. Os alertas guardados seguem para o novo, e o caso fecha sozinho.',
    ],
  },
  examples: {
    subject: 'alert-slack-1a2b3c4d',
    details: [{ setting: 'ALERT_WEBHOOK_URL #2', since: EXAMPLE_TIME, answer: CALL.status({ status: 404 }) }],
  },
};

interface Refused {
  channel: string;
  since: Date;
  answer: Message | null;
  isLasting: boolean;
}

export const channelMonitor: Monitor<ChannelTrouble> = {
  kind: ALERTS_FAILING,
  async see({ db, settings, systems, now }) {
    const { failingAfter } = settings.timings.messages;
    // An old alert that was refused once may only have met a rate limit. A long Retry-After allows no third attempt.
    const { rows } = await sql<Refused>`
      select distinct on (channel) channel, created_at as since, last_error as answer,
        attempts >= 3 or exists (
          select from channels where name = channel and paused_until > now() + ${failingAfter} * interval '1 ms') as is_lasting
      from outbox
      where due_at is not null and (last_error is not null or attempts > 1)
        and channel = any(${systems.alertChannels.map(({ name }) => name)}::text[])
      order by channel, is_lasting desc, id`.execute(db);
    return rows.map(({ channel, since, answer, isLasting }) => {
      const setting = systems.alertChannels.find(({ name }) => name === channel)?.setting ?? '';
      return {
        subject: channel,
        details: { setting, since: since.toISOString(), answer },
        isSlight: !isLasting || msBetween(since, now()) < failingAfter,
      };
    });
  },
};
