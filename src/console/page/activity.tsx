import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { ActivityView, CallView, StoreName } from '../views.js';
import { Badge, Choice, Empty, Heading, Problem, Search, Time, type Tone } from './parts.js';
import { useView } from './server.js';

const PAGE = 50;
const OUTCOMES: Readonly<Record<CallView['outcome'], [Tone, string]>> = {
  success: ['good', 'Done'],
  refused: ['warn', 'Refused'],
  error: ['bad', 'Failed'],
};
const OUTCOME_CHOICES = [
  ['', 'Any'],
  ...Object.entries(OUTCOMES).map(([outcome, [, label]]) => [outcome, label] as const),
] as const;
const HOUR_CHOICES = [
  ['', 'Last 30 days'],
  ['168', 'Last 7 days'],
  ['24', 'Last 24 hours'],
  ['1', 'Last hour'],
] as const;

export function Activity({ store }: { store: StoreName }): JSX.Element {
  const [tool, setTool] = useState('');
  const [caller, setCaller] = useState('');
  const [outcome, setOutcome] = useState('');
  const [hours, setHours] = useState('');
  const [limit, setLimit] = useState(PAGE);
  const since = useMemo(() => (hours ? Date.now() - Number(hours) * 3_600_000 : undefined), [hours]);
  const glob = tool && (tool.includes('*') ? tool : `*${tool}*`);
  const { view, error } = useView<ActivityView>('activity', { store, limit, tool: glob, caller, outcome, since });
  const isFiltered = Boolean(tool || caller || outcome || hours);

  return (
    <>
      <Heading title="Activity">Every write, refusal and failure of the last 30 days.</Heading>
      <search class="filters">
        <Search label="Tool" hint="Part of a name" onChange={setTool} />
        <Search label="Caller" hint="An exact id" onChange={setCaller} />
        <Choice label="Outcome" value={outcome} options={OUTCOME_CHOICES} onChange={setOutcome} />
        <Choice label="Period" value={hours} options={HOUR_CHOICES} onChange={setHours} />
      </search>
      <Problem error={error} />
      {view?.calls.length === 0 && (
        <Empty icon="activity" title={isFiltered ? 'No call matches' : 'No activity yet'}>
          <p>{isFiltered ? 'Try fewer filters or a longer period.' : 'Reads that succeed are not recorded here.'}</p>
        </Empty>
      )}
      {view && view.calls.length > 0 && (
        <div class="card">
          <table>
            <caption class="unseen">Calls, newest first</caption>
            <thead>
              <tr>
                <th>When</th>
                <th>Call</th>
                <th>Outcome</th>
                <th>Decided by</th>
                <th>Caller</th>
              </tr>
            </thead>
            <tbody>
              {view.calls.map((call) => (
                <Call key={call.callId} {...call} />
              ))}
            </tbody>
          </table>
        </div>
      )}
      {view?.hasMore && (
        <button type="button" class="more" onClick={() => setLimit(limit + 2 * PAGE)}>
          Show earlier calls
        </button>
      )}
    </>
  );
}

function Call(call: CallView): JSX.Element {
  const { time, tool, method, path, outcome, code, status, rule, approval, caller, payment } = call;
  const [tone, label] = OUTCOMES[outcome];
  const isUnanswered = code === 'APPROVAL_REQUIRED' && !approval?.by;
  // The default allows, so it is never what refused a call.
  const isDefaultOverruled = outcome === 'refused' && rule === 'default';
  const cause = code === 'APPROVAL_REQUIRED' ? '' : [code, status].filter(Boolean).join(' ');
  return (
    <tr>
      <td class="tight hint">
        <Time at={time} />
      </td>
      <td class="main">
        <code>{tool}</code>
        {method && <span class="under hint">{`${method} ${path ?? ''}`}</span>}
        {payment && <span class="under hint">{`${payment.amount} ${payment.symbol}: ${payment.title}`}</span>}
      </td>
      <td class="tight">
        {isUnanswered ? <Badge>Asked</Badge> : <Badge tone={tone}>{label}</Badge>}
        {outcome !== 'success' && cause && <span class="under hint">{cause}</span>}
      </td>
      <td class="aside">
        {approval?.by && `${code === 'APPROVAL_REQUIRED' ? 'Refused' : 'Approved'} by ${approval.by}`}
        {!isDefaultOverruled && <span class="under hint">{rule}</span>}
      </td>
      <td class="caller hint">{caller}</td>
    </tr>
  );
}
