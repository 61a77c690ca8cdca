import { expect, it, vi } from 'vitest';
import {
  AUTHORIZED,
  deferred,
  overHttp,
  rpc,
  send,
  spawnHttp,
  TOKEN,
  toolCall,
  until,
  YES,
} from '../../mcp/support.js';
import { newTask, previewed, startMarket } from './paying.js';

it("redeems one process's preview at another, with a 2026-07-28 client's yes and with progress", async () => {
  const { env, payments } = await startMarket();
  const serve = () => spawnHttp(['taskmarket'], { ...env, SPECGATE_TOKEN: TOKEN });
  const [one, other] = await Promise.all([serve(), serve()]);
  const args = await previewed(await overHttp['1.x over HTTP'](one.url), 'create_task', newTask());
  const [person, onprogress] = [vi.fn(() => YES), vi.fn()];
  const client = await overHttp['2.x over HTTP'](other.url, person);

  expect((await client.callTool({ name: 'create_task', arguments: args }, { onprogress })).isError).toBeUndefined();
  expect(person).toHaveBeenCalledExactlyOnceWith(
    expect.objectContaining({ message: expect.stringContaining('1 USDC') }),
  );
  expect(onprogress).toHaveBeenCalledWith(expect.objectContaining({ message: 'Sending the payment' }));
  expect(payments).toHaveLength(1);
});

it.skipIf(process.platform === 'win32')('records a payment through a hang-up and SIGTERM, twice over', async () => {
  const settled = deferred<undefined>();
  const { env, payments, ledger } = await startMarket({ afterPayment: () => settled.promise });
  const { url, child, exited } = await spawnHttp(['taskmarket', '--unattended'], { ...env, SPECGATE_TOKEN: TOKEN });
  const args = await previewed(await overHttp['1.x over HTTP'](url), 'create_task', newTask());
  const hangUp = new AbortController();
  send(url, toolCall('create_task', args), { headers: AUTHORIZED, signal: hangUp.signal }).catch(() => {});
  await until(() => expect(payments).toHaveLength(1));

  hangUp.abort();
  child.kill('SIGTERM');
  await until(() => expect(send(url, rpc('ping'))).rejects.toThrow());
  child.kill('SIGTERM');
  settled.resolve(undefined);
  expect(await exited).toBe(0);
  expect(await ledger()).toMatchObject([{ status: 'paid' }]);
});
