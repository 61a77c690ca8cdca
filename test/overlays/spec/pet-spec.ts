import { stringify } from 'yaml';
import { runCli } from '../../support/executable.js';
import { body, document, object, operation, text } from './serve-spec.js';

export const referringTo = ($ref: string) =>
  stringify(document({ '/ping': { get: operation('ping') }, '/pets': { post: operation('add', body({ $ref })) } }));
export const PET = stringify(object({ name: text, friend: { $ref: './pet.yaml' } }));

export async function listing(file: string, { flags = [], env = {} } = {}) {
  const output = await runCli(
    ['tools', '--spec', file, '--allow-writes', '--base-url', 'http://127.0.0.1:1', ...flags],
    { env },
  );
  const { tools = [] } = JSON.parse(output.stdout || '{}');
  return { ...output, petFields: Object.keys(tools.find(({ name }) => name === 'add')?.inputSchema.properties ?? {}) };
}
