/** What `specgate doctor` checks. Nothing here pays. */
import { api } from '../../../generated/taskmarket/operations.js';
import { CallError } from '../../common/errors.js';
import { readUsage } from '../../payments/budget.js';
import { unresolvedPayments } from '../../payments/ledger.js';
import type { Probe } from '../../tools/overlay.js';
import { listIn } from '../probe-answer.js';
import { usdc } from './amounts.js';
import type { Budgets } from './budgets.js';
import { BASE } from './chain.js';
import type { Cli } from './cli.js';
import { refuseOldCli } from './quote.js';

export const apiProbe: Probe = async (context) => {
  listIn(await context.request(api, 'GET /tasks', { limit: 1, chainId: BASE.id }), 'tasks');
  return 'answers';
};

export function spendingProbes(cli: Cli, { rewards }: Budgets, baseUrl: string): Record<string, Probe> {
  return {
    async CLI(context) {
      const version = await cli.version(context);
      refuseOldCli(version, baseUrl);
      return `version ${version}`;
    },
    wallet: (context) => cli.wallet(context),
    async 'legal terms'(context) {
      const { accepted, enforcementEnabled } = await cli.read('legal status', context);
      if (!enforcementEnabled) return 'not enforced';
      if (accepted) return 'accepted; payments need CLI 1.49 or later';
      throw new CallError('LEGAL_ACCEPTANCE_REQUIRED', 'The terms are not accepted. Run "taskmarket legal accept".');
    },
    ledger: ({ store }) =>
      store.transact(async (transaction) => {
        const { length } = await unresolvedPayments(transaction);
        const left = `${usdc((await readUsage(transaction, rewards)).remaining)} left for rewards, in ${store.location}`;
        return length > 0 ? `${left}; ${length} unresolved, which "specgate spend" shows` : left;
      }),
  };
}
