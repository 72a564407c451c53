import type { VNode } from 'preact';
import { actionName } from '../platform/history/labels.ts';
import { parseInput } from '../platform/http/problem.ts';
import type { Features } from '../ports/feature.ts';
import { Filters, periodAsked } from '../ui/filters.tsx';
import { type ConsolePage, link, useVisit } from '../ui/page.ts';
import { Card, type Column, Older, Table, Time } from '../ui/parts.tsx';
import { type AuditEntry, auditQuery, isSameName, namesInAudit, pageOfAudit, subjectOf } from './audit.ts';
import { labelsOf } from './labels.ts';

export const auditPage: ConsolePage = async (ctx, visit) => {
  const { say } = visit;
  const query = parseInput(auditQuery.omit({ from: true, to: true }), visit.query);
  const { operator } = query;
  const { from, to } = visit.query as Record<string, string>;
  const found = periodAsked(visit) && (await pageOfAudit(ctx, { ...query, from, to }));
  const names = operator ? await namesInAudit(ctx.db) : [];
  const isUnknownName = operator && !names.some((name) => isSameName(name, operator));
  const empty = isUnknownName
    ? say(`The audit has nobody named "${operator}".`, `A auditoria não tem ninguém chamado "${operator}".`)
    : say(
        'No entry of the audit matches these filters.',
        'Nenhum registro da auditoria corresponde a estes filtros.',
      );
  const title = say('Audit', 'Auditoria');
  const columns: Column<AuditEntry>[] = [
    [say('When', 'Quando'), ({ at }) => <Time at={at} />],
    [
      say('Who', 'Quem'),
      (entry) => <a href={link('/audit', { operator: entry.operator, from, to })}>{entry.operator}</a>,
    ],
    [
      say('Action', 'Ação'),
      ({ entity, action }) => actionName(visit, labelsOf(ctx.features, entity), action),
    ],
    [say('Subject', 'Assunto'), (entry) => <Subject features={ctx.features} entry={entry} />],
    [say('Reason', 'Motivo'), ({ reason }) => reason],
  ];
  const body = (
    <>
      <h1>{title}</h1>
      <Filters
        page="/audit"
        search={{ name: 'operator', hint: say("An operator's whole name", 'O nome inteiro de um operador') }}
        csv="/v1/audit.csv"
      />
      {found && (
        <>
          <Card>
            <Table rows={found.items} columns={columns} empty={empty} />
            {isUnknownName && names.length > 0 && (
              <p>
                {say('It has these names:', 'Ela tem estes nomes:')}{' '}
                {names.map((name, index) => [
                  index > 0 && ', ',
                  <a href={link('/audit', { operator: name, from, to })}>{name}</a>,
                ])}
              </p>
            )}
          </Card>
          <Older page="/audit" query={{ operator, from, to }} next={found.next} />
        </>
      )}
    </>
  );
  return { title, section: '/audit', body };
};

function Subject({ features, entry }: { features: Features; entry: AuditEntry }): VNode {
  const [kind, name] = subjectOf(useVisit(), features, entry);
  const page = labelsOf(features, entry.entity)?.pages;
  return (
    <>
      {kind} {page ? <a href={link(`${page}/${encodeURIComponent(entry.subject)}`)}>{name}</a> : name}
    </>
  );
}
