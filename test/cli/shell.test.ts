import { describe, expect, it } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { runCli } from '../support/executable.js';
import { startUpstream } from '../support/upstream.js';

describe('call', () => {
  it.each([
    [['lax_get_job', '{"id":"job-1"}'], ''],
    [['lax', 'lax_get_job', '-'], '\uFEFF{"id":"job-1"}\r\n'],
  ])('%j prints JSON when piped', async (args, input) => {
    const { url, requests } = await startUpstream(() => ({ job: { id: 'job-1' } }));
    const { code, stdout, stderr } = await runCli(['call', ...args], { env: { LAX_BASE_URL: url }, input });
    expect([code, JSON.parse(stdout).job, stderr]).toEqual([0, { id: 'job-1' }, '']);
    expect(requests).toMatchObject([{ url: '/jobs/job-1' }]);
  });

  it('prints exact data that cannot drive a terminal', async () => {
    const job = { id: 'a\x9B2J\u200B\r' };
    const { url } = await startUpstream(() => ({ job }));
    const { stdout } = await runCli(['call', 'lax_get_job', '{"id":"a"}'], { env: { LAX_BASE_URL: url } });
    expect([JSON.parse(stdout).job, stdout]).toEqual([job, expect.stringMatching(/^[ -~]+\n$/)]);
  });

  it('needs no arguments or variables on the sandbox, and says that it is one', async () => {
    const { code, stdout } = await runCli(['call', 'cerase_list_projects', '--sandbox']);
    expect([code, JSON.parse(stdout).projects.length > 0]).toEqual([0, true]);
    expect(stdout).toContain('Sandbox');
  });

  it.each([
    [['lax_get_job', '{}'], 1, /INVALID_ARGUMENTS: "id" is required/],
    [['lax_get_jbo'], 1, /UNKNOWN_TOOL: .*Did you mean "lax_get_job"/],
    [['lax_get_job', '{id:1}'], 2, /not JSON/],
    [[], 2, /Name a tool/],
  ])('%j fails on stderr', async (args, code, message) => {
    expect(await runCli(['call', '--sandbox', ...args])).toEqual({
      code,
      stdout: '',
      stderr: expect.stringMatching(message),
    });
  });
});

it('describes one tool', async () => {
  const { stdout } = await runCli(['tools', 'lax_get_job']);
  expect(JSON.parse(stdout)).toMatchObject({ name: 'lax_get_job', effect: 'read', inputSchema: { required: ['id'] } });
});

it.each([
  [['--version'], manifest.version],
  [['-v'], manifest.version],
  [['--help'], 'Examples:'],
  [['serve', '-h'], '--read-only'],
  [['help', 'call'], 'Usage: specgate call'],
])('%j answers on stdout', async (args, text) => {
  expect(await runCli(args)).toEqual({ code: 0, stdout: expect.stringContaining(text), stderr: '' });
});

it.each([
  [['toosl'], 'Did you mean "tools"?'],
  [['serve', 'lxa'], 'Did you mean "lax"?'],
  [['--sandbx'], 'Did you mean "--sandbox"?'],
  [['--sandbox', 'tools'], 'Put the command before the flags'],
  [['--port', '4000'], 'Add --http'],
  [['--base-url', 'http://127.0.0.1:1'], 'is for one upstream'],
  [['lax', '--base-url', 'http://registry.invalid'], 'https'],
  [['lax', '--sandbox', '--base-url', 'http://127.0.0.1:1'], 'uses no network'],
  [['--config', 'missing.yaml'], 'cannot be read'],
])('%j is refused with its cure', async (args, cure) => {
  expect(await runCli(args)).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(cure) });
});
