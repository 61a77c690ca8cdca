import { randomBytes } from 'node:crypto';
import { expect, it, vi } from 'vitest';
import { CONSOLE, startTeam } from '../auth/team.js';
import { send, YES } from '../mcp/support.js';
import { call } from '../support/executable.js';
import { scratchFolder } from '../support/scratch.js';

const { issuer, serve } = await startTeam({
  alice: {},
  bob: { groups: ['staff'] },
  carol: { groups: ['staff', 'leads'] },
});
const auth = { approvers: ['alice', { claim: 'groups', value: 'leads' }], selfApproval: false };
const TOOL = 'cerase_create_project';

async function serveConsole(more = {}) {
  const server = await serve({ sandbox: true, auth, rules: [{ decision: 'ask', tools: TOOL }], ...more });
  const ask = (path, body?, key = '') =>
    send(new URL(`console/api/${path}`, server.url).href, body, { headers: { authorization: `Bearer ${key}` } });
  async function getProof(person) {
    const verifier = randomBytes(32).toString('hex');
    const back = await issuer.signIn((await ask('sign-in', { verifier })).body.url, person);
    expect(back.origin + back.pathname).toBe(CONSOLE);
    return verifier + back.search;
  }
  const signIn = async (person) => (await ask('session', { proof: await getProof(person) })).body.key;
  const answer = async (key, id, granted = true) =>
    (await ask('answer', { store: 'sandbox', id, granted }, key)).status;
  return { ...server, ask, getProof, signIn, answer };
}

const attempt = (client) => call(client, TOOL, { name: 'Plans' });
const readId = ({ text }) => /specgate approve (\w+)/.exec(text)[1];

it('lets in the approvers alone, and takes each code once and with its own verifier', async () => {
  const { ask, getProof } = await serveConsole();
  const redeem = async (proof) => (await ask('session', { proof })).status;
  const proof = await getProof('carol');
  expect(await redeem(`${'0'.repeat(64)}${proof.slice(64)}`)).toBe(401);
  expect([await redeem(proof), await redeem(proof)]).toEqual([200, 401]);
  expect([await redeem(await getProof('bob')), await redeem(await getProof('nobody'))]).toEqual([403, 401]);
});

it("takes no answer from an approver's agent, by its token or by a form", async () => {
  const { ask, answer, connect } = await serveConsole({ auth: { ...auth, selfApproval: true } });
  const elicit = vi.fn(() => YES);
  for (const kind of ['1.x over SSE', '2.x over HTTP']) {
    const alice = await connect('alice', { kind, elicit });
    const asked = await attempt(alice);
    expect(asked.text).toMatch(new RegExp(`^APPROVAL_REQUIRED.*an approver answer it at ${CONSOLE}`));
    expect([await answer(alice.token, readId(asked)), (await ask('session', { proof: alice.token })).status]).toEqual([
      401, 401,
    ]);
  }
  expect(elicit).not.toHaveBeenCalled();
});

it("forbids approving one's own agent, and gives the yes to that caller alone", async () => {
  const { signIn, answer, ask, connect, events } = await serveConsole();
  const [alice, bob] = [await connect('alice'), await connect('bob')];
  const id = readId(await attempt(alice));
  expect([await answer(await signIn('alice'), id), await answer(await signIn('carol'), id)]).toEqual([403, 200]);
  expect([(await attempt(bob)).code, (await attempt(alice)).code]).toEqual(['APPROVAL_REQUIRED', undefined]);
  expect(events.at(-1)).toMatchObject({ caller: 'alice', approval: { id, by: 'console:carol' } });
  const refused = readId(await attempt(alice));
  expect(await answer(await signIn('alice'), refused, false)).toBe(200);
  const reopen = async (name: string) =>
    (await ask('reopen', { store: 'sandbox', id: refused }, await signIn(name))).status;
  expect([await reopen('alice'), await reopen('carol')]).toEqual([403, 200]);
});

it('shares sessions among replicas, until the approvers change', async () => {
  const stateDir = scratchFolder();
  const [one, other] = [await serveConsole({ stateDir }), await serveConsole({ stateDir })];
  const { key } = (await other.ask('session', { proof: await one.getProof('alice') })).body;
  expect((await one.ask('session', undefined, key)).body.person).toBe('console:alice');
  const changed = await serveConsole({ auth: { ...auth, approvers: ['carol'] } });
  expect((await changed.ask('session', undefined, key)).status).toBe(401);
});

it.each(['1.x over SSE', '2.x over HTTP'])('sends a client that takes a URL to the console, %s', async (kind) => {
  const { signIn, answer, connect } = await serveConsole({ auth: { approvers: ['alice'] } });
  const key = await signIn('alice');
  const elicit = vi.fn(() => ({ action: 'accept' }));
  const alice = await connect('alice', { kind, elicit, modes: { url: {} } });
  let isOver = false;
  const result = attempt(alice).finally(() => {
    isOver = true;
  });
  await vi.waitUntil(() => elicit.mock.calls.length > 0, { timeout: 30_000 });
  const [page, id] = elicit.mock.calls[0][0].url.split('#approvals/');
  await call(alice, 'cerase_list_tasks');
  expect([page, isOver, await answer(key, id)]).toEqual([CONSOLE, false, 200]);
  expect((await result).isError).toBe(false);

  elicit.mockClear().mockReturnValue({ action: 'decline' });
  expect([(await attempt(alice)).code, (await attempt(alice)).code]).toEqual([
    'APPROVAL_REQUIRED',
    'APPROVAL_REQUIRED',
  ]);
  expect(elicit).toHaveBeenCalledTimes(1);
});

it.each([
  [{ consoleToken: 'a-long-and-random-secret' }, 'does not name as approvers'],
  [{ clientSecret: undefined }, 'needs SPECGATE_CLIENT_SECRET'],
])('stops start-up in case %#', async (options, message) => {
  await expect(serveConsole(options)).rejects.toThrow(message);
});
