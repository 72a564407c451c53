import { checksUnderWay } from '../../orders/checks/store.ts';
import { Problem } from '../../platform/http/problem.ts';
import type { ConsolePage, View, Visit } from '../../ui/page.ts';
import { PROOF_LABELS, WING_NAMES } from '../words.ts';
import { CheckButton, DaysBehind, Progress } from './checks.tsx';
import { ordersCard } from './orders.tsx';
import { paymentsCard } from './payments.tsx';
import { csvLink, PeriodForm, PeriodLinks, periodShown, periodTitle } from './period.tsx';
import { readShownProof } from './read.ts';
import { Calendar, Verdict } from './verdicts.tsx';

export const proofPage: ConsolePage = async (ctx, visit) => {
  const { say, time, now, operator } = visit;
  const period = periodShown(visit);
  if (period instanceof Problem) return refusal(visit, period);
  // First, so that the page never stops refreshing on what stood before a check ended.
  const checks = await checksUnderWay(ctx, period);
  const proof = await readShownProof(ctx, period);
  const { orders, payments, daysBehind } = proof;
  const isCovered = checks.some(({ firstDay, lastDay }) => firstDay <= period.from && lastDay >= period.to);
  const title = `${say('Proof of', 'Fechamento de')} ${periodTitle(visit, period)}`;

  const body = (
    <>
      <h1>{title}</h1>
      <div class="toolbar">
        <PeriodLinks
          period={period}
          hasPast={[orders, payments].some((wing) => wing?.days[0]?.day === period.from)}
        />
        <PeriodForm period={period} />
      </div>
      {checks.map((check) => (
        <Progress check={check} />
      ))}
      <DaysBehind count={daysBehind} />
      {orders || payments ? (
        <div class="summary">
          {(['orders', 'payments'] as const).map(
            (wing) =>
              proof[wing] && (
                <a href={`#${wing}`}>
                  {say(...WING_NAMES[wing])} <Verdict of={proof[wing].verdict} />
                </a>
              ),
          )}
          <nav class="links">
            <a href={csvLink('proof', period)}>{say('Download CSV', 'Baixar CSV')}</a>
          </nav>
          {!isCovered && <CheckButton period={period} />}
        </div>
      ) : (
        <p class="empty">
          {say('Neither orders nor payments are set up.', 'Nem pedidos nem pagamentos estão configurados.')}
        </p>
      )}
      {period.from !== period.to && <Calendar proof={proof} />}
      {orders && (await ordersCard(ctx, visit, period, orders))}
      {payments && (await paymentsCard(ctx, visit, period, payments))}
      <p class="printed soft">
        {say(
          `Vigia, as shown to ${operator} at ${time(now)}.`,
          `Vigia, conforme mostrado a ${operator} em ${time(now)}.`,
        )}
      </p>
    </>
  );
  return { title, section: '/proof', body, live: checks.length > 0 || daysBehind > 0 };
};

function refusal({ say }: Visit, { words }: Problem): View {
  const title = say(...PROOF_LABELS.name);
  const body = (
    <>
      <h1>{title}</h1>
      <PeriodForm />
      <p class="notice bad" role="alert">
        {say(words.en, words.ptBR)}
      </p>
    </>
  );
  return { title, section: '/proof', body };
}
