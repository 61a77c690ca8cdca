import { expect, it } from 'vitest';
import { createLaxMcpServer } from '../../src/index.js';
import { connectInMemory } from '../support/in-memory.js';

it("gives the registry's own text past the size limit, and our remarks in a second block", async () => {
  const text = `{ "job": {"title": "${'x'.repeat(50_000)}", "password": "hunter2hunter2", "n": 1.50} }`;
  const fetch = async () => new Response(text, { headers: { 'content-type': 'application/json' } });
  const client = await connectInMemory(createLaxMcpServer({ baseUrl: 'http://127.0.0.1:1', fetch }));
  const { content } = await client.callTool({ name: 'lax_get_job', arguments: { id: 'job-1' } });
  expect(content.map((block) => block.text)).toEqual([text, expect.stringMatching(/^\{"notices":\["Third parties/)]);
});
