import type { VNode } from 'preact';
import { type AuditEntry, auditQuery, pageOfAudit, subjectOf } from '../../../operations/audit.ts';
import { parseInput } from '../../../platform/http/problem.ts';
import { actionName } from '../../../records/action-names.ts';
import { Filters } from '../filters.tsx';
import { type ConsolePage, link, useVisit } from '../page.ts';
import { Card, type Column, Older, Table, Time } from '../parts.tsx';

const PAGES: Record<string, string> = {
  order: '/orders',
  payment: '/payments',
  event: '/events',
  case: '/cases',
};

export const auditPage: ConsolePage = async (ctx, visit) => {
  const { say } = visit;
  const query = parseInput(auditQuery, visit.query);
  const { operator, from, to } = query;
  const { items, next } = await pageOfAudit(ctx, query);
  const title = say('Audit', 'Auditoria');
  const columns: Column<AuditEntry>[] = [
    [say('When', 'Quando'), ({ at }) => <Time at={at} />],
    [
      say('Who', 'Quem'),
      (entry) => <a href={link('/audit', { operator: entry.operator, from, to })}>{entry.operator}</a>,
    ],
    [say('Action', 'Ação'), ({ action }) => actionName(visit, action)],
    [say('Subject', 'Assunto'), (entry) => <Subject entry={entry} />],
    [say('Reason', 'Motivo'), ({ reason }) => reason],
  ];
  const body = (
    <>
      <h1>{title}</h1>
      <Filters
        page="/audit"
        search={{ name: 'operator', hint: say("An operator's whole name", 'O nome exato de um operador') }}
        csv="/v1/audit.csv"
      />
      <Card>
        <Table rows={items} columns={columns} empty={say('Nothing was done.', 'Nada foi feito.')} />
      </Card>
      <Older page="/audit" query={{ operator, from, to }} next={next} />
    </>
  );
  return { title, section: '/audit', body };
};

function Subject({ entry }: { entry: AuditEntry }): VNode {
  const [kind, name] = subjectOf(useVisit(), entry);
  const page = PAGES[entry.entity];
  return (
    <>
      {kind} {page ? <a href={link(`${page}/${encodeURIComponent(entry.subject)}`)}>{name}</a> : name}
    </>
  );
}
