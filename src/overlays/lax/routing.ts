import { CallError } from '../../common/errors.js';

/** The registry starts routing afresh after this segment, and would answer 200 with its front page. */
const ROUTING_WORD = 'lax-registry';

export function refuseRoutingWord({ id }: { readonly id: string }): undefined {
  if (id === ROUTING_WORD)
    throw new CallError('NOT_FOUND', `Nothing has the id "${id}". Take one from a list or search.`);
}
