import type { Fetch } from '../../src/http/connection.js';
import { createSandbox } from '../../src/sandbox/index.js';
import { type SeenRequest, startUpstream } from './upstream.js';

/** Hands a request that came over loopback to a stand-in. */
export function relay(standIn: Fetch, origin: string, { method, url, headers, body }: SeenRequest) {
  return standIn(origin + url, { method, headers: headers as Record<string, string>, body: body || undefined });
}

/** The sandbox's stand-ins behind one loopback server that records requests. `env` points the executable at them. */
export async function startStandIns() {
  const { fetch } = createSandbox();
  const { url, requests } = await startUpstream((request) => {
    const isBoard = request.url.startsWith('/api/internal/');
    const name = request.url.startsWith('/registry') ? 'lax' : isBoard ? 'cerase' : 'taskmarket';
    return relay(fetch, `https://${name}.sandbox.invalid`, request);
  });
  const env = {
    LAX_REGISTRY_URL: `${url}/registry`,
    TASKMARKET_API_URL: url,
    CERASE_CONTROL_PLANE_URL: url,
    CERASE_INTERNAL_SECRET: 'stand-in-bearer',
    CERASE_AGENT_ID: 'stand-in-assistant',
  };
  return { url, requests, env };
}
