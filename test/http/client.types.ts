/** Compiled by client-types.test.ts, and never run. Each `@ts-expect-error` is itself an error if its line compiles. */
import { expectTypeOf } from 'vitest';
import { createCeraseClient } from '../../generated/cerase/client.js';
import { type components, createLaxClient } from '../../generated/lax/client.js';
import { createTaskmarketClient } from '../../generated/taskmarket/client.js';

const lax = createLaxClient({ baseUrl: 'http://localhost', fetch });
const taskmarket = createTaskmarketClient();
const cerase = createCeraseClient({ credentials: { bearer: 'secret' } });
const params = { path: { id: 'job-1' } };
const task = { agent_id: 'agent', title: 'Title' };

const { data } = await lax.GET('/jobs/{id}', { params, signal: AbortSignal.timeout(1), headers: { 'X-A': 'a' } });
expectTypeOf(data?.job.title).toEqualTypeOf<components['schemas']['Job']['title'] | undefined>();
expectTypeOf(data?.job.id).toEqualTypeOf<string | undefined>();
expectTypeOf((await lax.GET('/jobs', { parseAs: 'text' })).data).toEqualTypeOf<string | undefined>();
await lax.GET('/jobs');
await lax.GET('/jobs', { params: { query: { limit: 5, track: 'templates' } } });
await taskmarket.GET('/tasks/{taskId}', { params: { path: { taskId: '0x' } } });
await cerase.POST('/tasks', { body: task });

// @ts-expect-error: no such path
await lax.GET('/jobz');
// @ts-expect-error: no such method on this path
await lax.DELETE('/jobs');
// @ts-expect-error: the path value is missing
await lax.GET('/jobs/{id}');
// @ts-expect-error: the path value has another name
await taskmarket.GET('/tasks/{taskId}', { params });
// @ts-expect-error: not a number
await lax.GET('/jobs', { params: { query: { limit: '5' } } });
// @ts-expect-error: not in the enum
await lax.GET('/jobs', { params: { query: { track: 'other' } } });
// @ts-expect-error: a misspelt optional parameter, beside a right one
await lax.GET('/jobs', { params: { query: { limit: 5, ofset: 5 } } });
// @ts-expect-error: a read has no body
await lax.GET('/jobs', { body: {} });
// @ts-expect-error: the body is missing
await cerase.POST('/tasks');
// @ts-expect-error: a required field is missing
await cerase.POST('/tasks', { body: { agent_id: 'agent' } });
// @ts-expect-error: a field of the wrong type
await cerase.POST('/tasks', { body: { ...task, title: 5 } });
// @ts-expect-error: a misspelt optional field
await cerase.POST('/tasks', { body: { ...task, projet: 'General' } });
// @ts-expect-error: one call cannot go to another server
await lax.GET('/jobs', { baseUrl: 'http://localhost' });
