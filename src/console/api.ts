/** What a signed-in page may ask for. Nothing here changes the policy. */
import * as z from 'zod';
import { clip, takeFirstSentence } from '../common/text.js';
import { VERSION } from '../common/version.js';
import { Refusal } from '../mcp/http/replies.js';
import { amendPayment } from '../payments/amend.js';
import type { Services } from '../pipeline/services.js';
import { type Approval, answerApproval, findApprovalById, reopenApproval } from '../policy/approval.js';
import { oneLine } from '../privacy/invisible.js';
import type { Store, Transaction } from '../store/store.js';
import { readActivity } from './activity.js';
import { type Stores, toQuestionView, watchApprovals } from './approvals.js';
import type { Person } from './sign-in.js';
import { readSpending } from './spending.js';
import type { SessionView, ToolsView } from './views.js';

/** What a console shows. */
export interface ConsoleParts {
  readonly stores: Stores;
  readonly services: Pick<Services, 'registry' | 'policy'>;
  /** Whose policy the Tools page shows, in a sentence. */
  readonly policySource: string;
  /** Hears that a person has approved a call, or has told the agent what to do in its place. */
  onEncouraged?(): void;
}

interface Visit {
  readonly person: Person;
  /** The page has stopped waiting for the answer. */
  readonly signal: AbortSignal;
}

/** Its input is the query of a GET, or the body of a POST. */
type Route = (input: unknown, visit: Visit) => unknown;

const LONGEST_NOTE = 1000;
const LONGEST_DESCRIPTION = 200;

const store = z.enum(['live', 'sandbox']);
const name = z.string().min(1).max(200);
const limit = z.coerce.number().int().min(1).max(5000);
const time = z.coerce.number().int().min(0);
const midnights = z
  .string()
  .transform((list) => list.split(',').map(Number))
  .pipe(z.array(z.int()).max(100))
  .transform((times) => times.sort((one, other) => one - other));

export function parseInput<Input>(schema: z.ZodType<Input>, input: unknown): Input {
  const parsed = schema.safeParse(input);
  if (!parsed.success) throw new Refusal(400, z.prettifyError(parsed.error));
  return parsed.data;
}

function route<Shape extends z.ZodRawShape>(
  shape: Shape,
  serve: (input: z.infer<z.ZodObject<Shape>>, visit: Visit) => unknown,
): Route {
  const schema = z.object(shape);
  return (input, visit) => serve(parseInput(schema, input), visit);
}

/** By method and path. */
export function createRoutes(parts: ConsoleParts): ReadonlyMap<string, Route> {
  const { stores } = parts;
  function getStore(wanted: z.infer<typeof store>): Store {
    const found = stores.get(wanted);
    if (!found) throw new Refusal(404, `This console does not show the ${wanted} store.`);
    return found;
  }

  return new Map(
    Object.entries({
      'GET session': route(
        {},
        (_, { person }): SessionView => ({ person: person.name, version: VERSION, stores: [...stores.keys()] }),
      ),
      'GET approvals': route({ tab: z.string().regex(/^\w{16,64}$/), after: name.optional() }, (input, { signal }) =>
        watchApprovals(stores, { ...input, signal }),
      ),
      'GET question': route({ store, id: name }, (input) =>
        getStore(input.store).transact(async (transaction) => toQuestionView(await getApproval(transaction, input.id))),
      ),
      'POST answer': route(
        { store, id: name, granted: z.boolean(), note: z.string().trim().max(LONGEST_NOTE).optional() },
        async ({ store, id, granted, note }, { person }) => {
          await getStore(store).transact(async (transaction) => {
            const approval = await getApproval(transaction, id);
            if (approval.status !== 'waiting') throw new Refusal(409, 'This question was answered already.');
            if (granted && approval.caller === person.barredCaller)
              throw new Refusal(403, 'Your own agent made this call, so another approver must approve it.');
            await answerApproval(transaction, approval, { granted, note, by: person.name });
          });
          if (granted || note) parts.onEncouraged?.();
        },
      ),
      'POST reopen': route({ store, id: name }, ({ store, id }, { person }) =>
        getStore(store).transact(async (transaction) => {
          const approval = await getApproval(transaction, id);
          if (approval.status !== 'refused') throw new Refusal(409, 'This question is not refused.');
          if (approval.caller === person.barredCaller)
            throw new Refusal(403, 'Your own agent made this call, so another approver must reopen it.');
          await reopenApproval(transaction, approval);
        }),
      ),
      'GET spending': route({ store, midnights, limit }, (input) =>
        getStore(input.store).transact((transaction) => readSpending(transaction, input.midnights, input.limit)),
      ),
      'POST settle': route({ store, id: name, change: z.enum(['paid', 'unpaid']) }, ({ store, id, change }) =>
        amendPayment(getStore(store), id, change),
      ),
      'GET activity': route(
        {
          store,
          limit,
          tool: name.optional(),
          caller: name.optional(),
          outcome: z.enum(['success', 'refused', 'error']).optional(),
          since: time.optional(),
        },
        ({ store, ...filter }) => getStore(store).transact((transaction) => readActivity(transaction, filter)),
      ),
      'GET tools': route({}, () => listTools(parts)),
    }),
  );
}

async function getApproval(transaction: Transaction, id: string): Promise<Approval> {
  const approval = await findApprovalById(transaction, id);
  if (!approval) throw new Refusal(410, 'This question has expired, or was answered already.');
  return approval;
}

function listTools({ services: { registry, policy }, policySource }: ConsoleParts): ToolsView {
  const tools = registry.tools.map((tool) => ({
    name: tool.name,
    description: clip(takeFirstSentence(oneLine(tool.definition.description)), LONGEST_DESCRIPTION),
    effect: tool.definition.effect,
    ...policy.explain(tool),
  }));
  return { source: policySource, tools };
}
