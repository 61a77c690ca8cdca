/** The store's one suite, which `npm test` runs on SQLite, again on PostgreSQL. */
import { beforeEach, describe, vi } from 'vitest';
import { openStore, type Store } from '../../../src/store/store.js';
import { engine } from '../../support/store.js';
import { usePostgres } from '../support/postgres.js';

const postgres = await usePostgres();
/** A test opens at most this many stores, and cannot wait for one. */
const SPARE = 2;
const unused: string[] = [];

beforeEach(async () => {
  while (unused.length < SPARE) unused.push((await postgres.createDatabase()).url);
});

engine.open = (): Store => {
  const databaseUrl = unused.pop();
  if (!databaseUrl) throw new Error(`This test opens more than ${SPARE} stores.`);
  const store = openStore({ stateDir: '', sandbox: false, databaseUrl });
  // A test cannot move the database's clock, so one that has stopped its own is given that.
  const isStopped = () => vi.getMockedSystemTime() !== null;
  return {
    ...store,
    transact: (work) => store.transact(({ db, now }) => work({ db, now: isStopped() ? Date.now() : now })),
  };
};

describe('transactions', () => import('../../store/transactions.test.js'));
describe('the ledger', () => import('../../payments/ledger.test.js'));
describe('tokens', () => import('../../payments/tokens.test.js'));
describe('a confirmed pair', () => import('../../payments/confirmed-pair.test.js'));
describe('approvals', () => import('../../policy/approval.test.js'));
