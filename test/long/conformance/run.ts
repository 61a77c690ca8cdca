/** Runs the official server scenarios on loopback. They need Node 22 or newer: `npm run test:conformance`. */
import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { startHttp } from '../../../src/index.js';
import { fixtures } from './fixtures.js';

const SUITE = '@modelcontextprotocol/conformance';
const VERSION = '0.1.16';

/** Every scenario that is not named here must pass. */
const DOES_NOT_APPLY: [RegExp, string][] = [
  [/^resources-|^completion-|logging/, 'the capability is not declared'],
  [/audio|embedded-resource|mixed-content|^prompts-get-with-image/, 'no result or prompt holds such content'],
  [/sampling/, 'no tool calls a model'],
  [/elicitation/, 'stateless /mcp puts no question to these versions'],
  [/^server-sse-/, 'it needs a session'],
  [/^json-schema-2020-12$/, 'schemas are published with no $schema or $defs, which clients have refused'],
];

if (Number.parseInt(process.versions.node, 10) < 22) throw new Error(`${SUITE} needs Node 22 or newer.`);
const npm = process.env.npm_execpath;
if (!npm) throw new Error('Run this as "npm run test:conformance".');

const scratch = mkdtempSync(join(tmpdir(), 'specgate-conformance-'));
const node = (...args: string[]) => promisify(execFile)(process.execPath, args, { cwd: scratch });
const suite = (...args: string[]) => node(join(scratch, 'node_modules', SUITE, 'dist/index.js'), ...args);
const server = await startHttp({ sandbox: true, readOnly: true, overlays: [fixtures], stateDir: scratch, port: 0 });

try {
  await node(npm, 'install', '--prefix', scratch, '--ignore-scripts', `${SUITE}@${VERSION}`);
  const scenarios = (await suite('list', '--server')).stdout.match(/(?<=^ +- )\S+/gm);
  if (!scenarios) throw new Error('The suite lists no scenarios.');
  for (const scenario of scenarios) {
    const [, reason] = DOES_NOT_APPLY.find(([names]) => names.test(scenario)) ?? [];
    console.log(`${scenario.padEnd(32)}${reason ? `does not apply: ${reason}` : await outcomeOf(scenario)}`);
  }
} finally {
  await server.close();
  rmSync(scratch, { recursive: true });
}

async function outcomeOf(scenario: string) {
  const { stdout } = await suite('server', '--url', server.url, '--scenario', scenario).catch((failure) => failure);
  const [, checks] = /Passed: ([1-9]\d*)\/\1, 0 failed, 0 warnings/.exec(stdout) ?? [];
  if (checks) return `passed (${checks} of ${checks} checks)`;
  process.exitCode = 1;
  return `FAILED\n${stdout}`;
}
