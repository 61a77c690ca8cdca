import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { call, connectStdio } from '../support/executable.js';
import { scratchFolder } from '../support/scratch.js';
import { submission } from '../support/submission.js';
import { startUpstream } from '../support/upstream.js';

it.each([
  [422, /^UPSTREAM_ERROR: HTTP 422: Refused \[REDACTED\] for did:pkh:eip155:8453:\[REDACTED\]/],
  [201, /Refused \[REDACTED\] for did:pkh:eip155:8453:\[REDACTED\]/],
])('shows and logs no private argument that a %i echoes', async (status, shown) => {
  const { contact, payout_address: address } = submission;
  const error = `Refused ${encodeURIComponent(contact).toUpperCase()} for did:pkh:eip155:8453:${address.toLowerCase()}`;
  const { url } = await startUpstream(() => Response.json({ error, contact, payout_address: address }, { status }));
  const log = join(scratchFolder(), 'audit.log');
  const client = await connectStdio(['serve', 'lax', '--base-url', url, '--unattended', '--audit-log', log]);
  const { result, text } = await call(client, 'lax_submit', submission);
  await expect.poll(client.stderr).toContain('lax_submit');

  expect(text).toMatch(shown);
  const everything = (JSON.stringify(result) + client.stderr() + readFileSync(log, 'utf8')).toLowerCase();
  for (const value of [contact, encodeURIComponent(contact), address.slice(2)])
    expect(everything).not.toContain(value.toLowerCase());
});

it('masks an echoed credential before any cut, and drops the internals', async () => {
  const secret = 'Qz7w-board-bearer-kV9x';
  const { url } = await startUpstream(({ headers, url: path }) => {
    const error = `No ${path} at http://board:8000/x\n    at f (/srv/a.js:1:2)\n${`${headers.authorization?.slice(7)} `.repeat(99)}`;
    return Response.json({ error }, { status: 403 });
  });
  const env = { CERASE_CONTROL_PLANE_URL: url, CERASE_INTERNAL_SECRET: secret, CERASE_AGENT_ID: 'Qz7w agent' };
  const { text } = await call(await connectStdio(['serve', 'cerase'], { env }), 'list_tasks');
  expect(text).toMatch(/^UPSTREAM_ERROR: HTTP 403: No \S+agent_id=\[REDACTED\] at \[internal address\]\n\[REDACTED\]/);
  expect(text).not.toMatch(/Qz|srv/);
});
