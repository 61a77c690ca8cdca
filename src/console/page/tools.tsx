import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { ToolsView, ToolView } from '../views.js';
import { Badge, Choice, EffectBadge, Empty, Heading, Problem, Search, type Tone } from './parts.js';
import { useView } from './server.js';

const PAGE = 100;
const DECISIONS: Readonly<Record<ToolView['decision'], [Tone, string]>> = {
  ask: ['warn', 'Asks you'],
  allow: ['good', 'Allowed'],
  deny: ['bad', 'Blocked'],
};
const ORDER = Object.keys(DECISIONS);

function mayDecide(tool: ToolView, decision: string): boolean {
  return tool.decision === decision || (decision === 'ask' && tool.mayAsk === true);
}

export function Tools(): JSX.Element {
  const [words, setWords] = useState('');
  const [decision, setDecision] = useState('');
  const [limit, setLimit] = useState(PAGE);
  const { view, error } = useView<ToolsView>('tools', {}, true);
  const all = view?.tools ?? [];
  const count = (wanted: string): number => all.filter((tool) => mayDecide(tool, wanted)).length;
  const choices = Object.entries(DECISIONS).map(([value, [, label]]) => [value, `${label} (${count(value)})`] as const);
  const found = all
    .filter((tool) => !decision || mayDecide(tool, decision))
    .filter((tool) => `${tool.name} ${tool.effect} ${tool.description}`.toLowerCase().includes(words.toLowerCase()))
    .sort((one, other) => ORDER.indexOf(one.decision) - ORDER.indexOf(other.decision));

  return (
    <>
      <Heading title="Tools">{view?.source} The console changes no policy.</Heading>
      <search class="filters">
        <Search label="Search" hint="Name or effect" onChange={setWords} />
        <Choice
          label="Decision"
          value={decision}
          options={[['', `Any (${all.length})`], ...choices]}
          onChange={setDecision}
        />
      </search>
      <Problem error={error} />
      {view && found.length === 0 && (
        <Empty icon="tools" title="No tool matches">
          <p>Try another word, or any decision.</p>
        </Empty>
      )}
      {found.length > 0 && (
        <div class="card">
          <table>
            <caption class="unseen">Tools</caption>
            <thead>
              <tr>
                <th>Tool</th>
                <th>Effect</th>
                <th>Decision</th>
                <th>The rule behind it</th>
              </tr>
            </thead>
            <tbody>
              {found.slice(0, limit).map((tool) => (
                <Tool key={tool.name} {...tool} />
              ))}
            </tbody>
          </table>
        </div>
      )}
      {found.length > limit && (
        <button type="button" class="more" onClick={() => setLimit(limit + 5 * PAGE)}>
          Show more of the {found.length}
        </button>
      )}
    </>
  );
}

function Tool({ name, description, effect, decision, reason, dependsOn, mayAsk }: ToolView): JSX.Element {
  const [tone, label] = DECISIONS[decision];
  return (
    <tr>
      <td class="main">
        <code>{name}</code>
        <span class="under hint">{description}</span>
      </td>
      <td class="tight">
        <EffectBadge effect={effect} />
      </td>
      <td class="tight">
        <Badge tone={tone}>{label}</Badge>
        {mayAsk && (
          <span class="under">
            <Badge tone="warn">Sometimes asks you</Badge>
          </span>
        )}
        {dependsOn && !mayAsk && <span class="under hint">with conditions</span>}
      </td>
      <td class="aside">
        {reason}
        {dependsOn?.map((condition) => (
          <span key={condition} class="under hint">
            Condition: {condition}
          </span>
        ))}
      </td>
    </tr>
  );
}
