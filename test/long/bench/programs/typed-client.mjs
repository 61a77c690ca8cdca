// Prints the microseconds that one call takes: `typed-client.mjs specgate|plain UPSTREAM`
import assert from 'node:assert';

const [kind, upstream] = process.argv.slice(2);
const create =
  kind === 'plain' ? (await import('openapi-fetch')).default : (await import('specgate/lax')).createLaxClient;
const client = create({ baseUrl: `${upstream}/lax` });

async function microsecondsEach(calls) {
  const started = performance.now();
  for (let count = 0; count < calls; count++) {
    const { data } = await client.GET('/jobs/{id}', { params: { path: { id: `id-${count}` } } });
    assert.equal(data.job.id, `id-${count}`);
  }
  return ((performance.now() - started) * 1000) / calls;
}

await microsecondsEach(2000);
console.log(await microsecondsEach(1500));
