/** The board believes any `agent_id`, so it must come from the operator, a token or a gateway, never from the model. */
import { api } from '../../../generated/cerase/operations.js';
import { isClaimReference } from '../../auth/claims.js';
import { generalSettings } from '../../settings/general.js';
import type { Host, OverlayParts } from '../../tools/overlay.js';
import { listIn } from '../probe-answer.js';
import { ceraseSettings } from './settings.js';

type Identity = Pick<OverlayParts<never>, 'pinned' | 'ignored' | 'unready' | 'probes'>;

const SANDBOX_AGENT = 'sandbox-assistant';

export function resolveIdentity({ settings, sandbox }: Host): Identity {
  const behindGateway = settings.get(generalSettings.behindGateway);
  const given = settings.get(ceraseSettings.agentId);
  const agentId = typeof given === 'string' ? !sandbox && given.trim() : given;
  if (behindGateway && agentId) {
    const pinnedBy = settings.describeOrigin(ceraseSettings.agentId);
    return { unready: `${pinnedBy} fixes one assistant, and --behind-gateway takes one from each call. Drop one.` };
  }
  // The gateway adds a secret `agent_binding` for other connectors, which the board does not use.
  if (behindGateway) return { ignored: ['agent_binding'] };
  if (isClaimReference(agentId)) return { pinned: { agent_id: agentId } };
  if (sandbox) return pinnedTo(SANDBOX_AGENT);
  if (agentId) return pinnedTo(agentId);
  return { unready: 'Cerase needs to know whose board to serve. Set CERASE_AGENT_ID, or pass --behind-gateway.' };
}

function pinnedTo(agent_id: string): Identity {
  return {
    pinned: { agent_id },
    probes: {
      async board(context) {
        const projects = listIn(await context.request(api, 'GET /projects', { agent_id }), 'projects');
        return `answers, with ${projects.length} project(s)`;
      },
    },
  };
}
