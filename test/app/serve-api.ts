import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { document } from '../overlays/spec/serve-spec.js';
import { connectInMemory } from '../support/in-memory.js';
import { scratchFolder } from '../support/scratch.js';
import { startUpstream } from '../support/upstream.js';

// The compiler's process exists in the build alone.
export const built = await import('../../dist/index.js');

export function secured(paths, securitySchemes, more = {}) {
  return document(paths, { components: { securitySchemes }, ...more });
}

export function setVariables(variables) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

/** A spec as the overlay `api`, in front of a loopback server. */
export async function loadApi(spec, { respond, env = {}, ...options } = {}) {
  const upstream = await startUpstream(respond);
  setVariables(env);
  const file = join(
    scratchFolder({ 'api.json': JSON.stringify({ ...spec, servers: [{ url: upstream.url }] }) }),
    'api.json',
  );
  const overlay = await built.loadSpecOverlay(file, { allowWrites: true, ...options });
  return { ...upstream, overlay };
}

export async function serveApi(spec, options) {
  const loaded = await loadApi(spec, options);
  return { ...loaded, client: await connectInMemory(built.createServer({ overlays: [loaded.overlay] })) };
}
