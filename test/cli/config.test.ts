import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, parse } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { parse as parseToml } from 'smol-toml';
import { expect, it, onTestFinished } from 'vitest';
import { call, runCli, toolNames } from '../support/executable.js';
import { scratchFolder } from '../support/scratch.js';
import { startUpstream } from '../support/upstream.js';

const secrets: Record<string, string> = { CERASE_INTERNAL_SECRET: 'Qz7w-bearer', CERASE_AGENT_ID: 'Qz7w-agent' };

/** Reads a block as its client does, putting each secret where `reference` asks for it. */
function fromJson(section: string, reference: (name: string) => string) {
  return (block: string) => {
    const server = JSON.parse(block)[section].specgate;
    for (const [name, value] of Object.entries(secrets))
      if (server.env[name] === reference(name)) server.env[name] = value;
    return server;
  };
}

function fromToml(block: string) {
  const server = Object(parseToml(block)).mcp_servers.specgate;
  for (const name of server.env_vars) server.env[name] = secrets[name];
  // Codex gives up after a minute, and a payment may take three after its approval.
  expect(server.tool_timeout_sec).toBeGreaterThan(45 + 180);
  return server;
}

function fromOpencode(block: string) {
  const filled = block.replace(/\{env:(\w+)\}/g, (_, name) => secrets[name]);
  const { type, command, environment } = JSON.parse(filled).mcp.specgate;
  expect(type).toBe('local');
  return { command: command[0], args: command.slice(1), env: environment };
}

it.each([
  ['claude-desktop', fromJson('mcpServers', () => '')],
  ['claude-code', fromJson('mcpServers', (name) => `\${${name}}`)],
  ['cursor', fromJson('mcpServers', (name) => `\${env:${name}}`)],
  ['VSCode', fromJson('servers', (name) => `\${env:${name}}`)],
  ['gemini', fromJson('mcpServers', (name) => `\${${name}}`)],
  ['opencode', fromOpencode],
  ['codex', fromToml],
])('prints a block for %s that starts the server from anywhere', async (name, read) => {
  const { url, requests } = await startUpstream(() => ({ tasks: [] }));
  const cwd = scratchFolder({ "Ann's é/policy.yaml": 'rules: [{decision: deny, tools: cerase_list_projects}]' });
  const env = { ...secrets, CERASE_CONTROL_PLANE_URL: url, SPECGATE_CONFIG: "Ann's é/policy.yaml" };
  const { stdout, stderr } = await runCli(['config', name, 'cerase', '--read-only', '--audit-log=a b.log'], {
    env,
    cwd,
  });
  expect(stdout + stderr).not.toContain('Qz7w');

  const client = new Client({ name: 'test', version: '0' });
  onTestFinished(() => client.close());
  await client.connect(new StdioClientTransport({ ...read(stdout), cwd: parse(homedir()).root, stderr: 'ignore' }));
  expect(await toolNames(client)).toEqual(['list_tasks']);
  await call(client, 'list_tasks');
  expect(requests).toMatchObject([
    { url: expect.stringContaining('Qz7w-agent'), headers: { authorization: 'Bearer Qz7w-bearer' } },
  ]);
  expect(existsSync(join(cwd, 'a b.log'))).toBe(true);
});

it("names a spec's credential, and passes PATH only to a server that pays", async () => {
  const env = { SPECGATE_AUTH_KEY: 'Qz7w', PATH: 'somewhere' };
  const printed = async (...flags: string[]) =>
    JSON.parse((await runCli(['config', 'claude-desktop', ...flags], { env })).stdout).mcpServers.specgate.env;
  expect(await printed()).toMatchObject({ SPECGATE_AUTH_KEY: '', PATH: 'somewhere' });
  expect(await printed('--read-only')).not.toHaveProperty('PATH');
});

it.each([
  [[], /Name a client\. The clients are claude-desktop/],
  [['curser'], /Did you mean "cursor"/],
  [['cursor', '--http'], /--http cannot work/],
  [['cursor', 'cerase'], /Set CERASE_AGENT_ID/],
  [['cursor', 'lax', '--base-url', 'https://ann:Qz7w@127.0.0.1:1'], /^(?!.*Qz7w)specgate: lax/s],
])('prints no block for %j', async (args, cure) => {
  expect(await runCli(['config', ...args])).toEqual({ code: 2, stdout: '', stderr: expect.stringMatching(cure) });
});
