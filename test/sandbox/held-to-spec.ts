/** A sandbox whose every answer is held to the specs with Ajv. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv2020 } from 'ajv/dist/2020.js';
import formats from 'ajv-formats';
import { expect } from 'vitest';
import { parse } from 'yaml';
import { applyPatch } from '../../codegen/load/patch.js';
import { createSandbox } from '../../src/sandbox/index.js';

const BASE_PATHS = { lax: '/registry', taskmarket: '/api', cerase: '/api/internal/task-board' };
type Name = keyof typeof BASE_PATHS;

const source = (file: string) => ({
  origin: file,
  text: readFileSync(join(import.meta.dirname, '../../openapi', file), 'utf8'),
});
const load = (name: Name) => JSON.parse(JSON.stringify(parse(source(`${name}.yaml`).text)));

export const specs = { lax: load('lax'), taskmarket: load('taskmarket'), cerase: load('cerase') };
await applyPatch(specs.lax, source('lax.patch.yaml'));

// The specs leave the values of a field open. The stand-ins must keep to the known ones.
const closed = (spec: object) =>
  JSON.parse(JSON.stringify(spec, (_, node) => (node?.examples ? { ...node, enum: [...node.examples, null] } : node)));
const ajv = new Ajv2020({ strict: false, allErrors: true });
formats.default(ajv);
for (const [name, spec] of Object.entries(specs)) ajv.addSchema(closed(spec), name);

function validatorOf(name: Name, method: string, path: string, status: number) {
  const { paths } = specs[name];
  const route = Object.keys(paths).find(
    (template) => paths[template][method] && new RegExp(`^${template.replace(/{\w+}/g, '[^/]+')}$`).test(path),
  );
  const responses = route ? paths[route][method].responses : {};
  const key = status < 300 || status in responses ? status : 'default';
  const inline = `#/paths/${encodeURIComponent(route?.replaceAll('/', '~1') ?? '')}/${method}/responses/${key}`;
  const place = route ? (responses[key]?.$ref ?? inline) : '#/components/responses/Failure';
  return ajv.getSchema(`${name}${place}/content/application~1json/schema`);
}

/** Gives a function that sends, say, `'POST /tasks'` to a fresh stand-in. */
export function standInFor(name: Name, usualHeaders: Record<string, string> = {}) {
  const { fetch, runProgram } = createSandbox();
  async function send(request: string, body?: unknown, headers = usualHeaders) {
    const [method, target] = request.split(/ (.*)/);
    const url = `https://${name}.sandbox.invalid${BASE_PATHS[name]}${target}`;
    const answer = await fetch(url, { method, headers, body: JSON.stringify(body) });
    const data = JSON.parse(await answer.text());
    const path = (name === 'lax' ? BASE_PATHS.lax : '') + target.split('?')[0];
    const validate = validatorOf(name, method.toLowerCase(), path, answer.status);
    expect(validate, `${request} has no answer ${answer.status} in the spec`).toBeDefined();
    validate?.(data);
    expect(validate?.errors, `${request} gave ${JSON.stringify(data)}`).toBeNull();
    return { status: answer.status, data };
  }
  return Object.assign(send, { fetch, runProgram });
}
