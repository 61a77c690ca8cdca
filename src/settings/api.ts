/** The settings of one API. They stand under `apis.NAME`, or at the top when they are for `--spec` or the only upstream. */
import * as z from 'zod';
import { ConfigError } from '../common/errors.js';
import { isObject } from '../common/json.js';
import { mapValues } from '../common/records.js';
import { EFFECTS } from '../openapi/effect.js';
import { generalSettings } from './general.js';
import type { ResolvedSettings, Source } from './resolve.js';
import type { OptionsOf, Setting, SettingTable } from './setting.js';
import { closedObject, keyword, names, onOrOff, someNames, text } from './types.js';

export type HeaderSetting = string | { readonly env?: string; readonly file?: string; readonly prefix?: string };

function header(): z.ZodType<HeaderSetting> {
  const literal = z.union([text(), z.number().transform(String), z.boolean().transform(String)]);
  const secret = closedObject({ env: text().optional(), file: text().optional(), prefix: z.string().optional() });
  const error = 'expected text, { env: VARIABLE } or { file: PATH }';
  return z.union([literal, secret.refine(({ env, file }) => (env === undefined) !== (file === undefined), error)], {
    error,
  });
}

function readHeaderFlags(lines: readonly string[]): Record<string, string> {
  const pairs = lines.map((line): [string, string] => {
    const [, name, value] = /^\s*([^:\s]+)\s*:(.*)$/s.exec(line) ?? [];
    if (name === undefined || value === undefined) throw new ConfigError("Write --header as 'Name: value'.");
    return [name, value.trim()];
  });
  const repeated = pairs.find(([name], index) => pairs.findIndex(([other]) => other === name) < index);
  if (repeated) throw new ConfigError(`--header gives ${repeated[0]} twice. Give it once.`);
  return Object.fromEntries(pairs);
}

/** These hold for an API of any kind. */
export const connectionSettings = {
  baseUrl: generalSettings.baseUrl,
  headers: {
    description: 'Headers for every request: text, or a secret from { env } or { file } with an optional prefix',
    type: () => z.record(text(), header()),
    flag: "--header 'Name: value'",
    joinFlags: readHeaderFlags,
  },
  ca: {
    description: "The PEM certificate of the authority that signed the API's own",
    type: text,
    path: true,
    flag: '--ca FILE',
  },
  cert: { description: 'A PEM client certificate to show to the API', type: text, path: true },
  key: { description: "The PEM file of the client certificate's key", type: text, path: true },
  tokenUrl: { description: "Where OAuth2 tokens come from, when that is not on the API's origin", type: text },
  scope: {
    description: 'The request paths, below the base URL, that writes and reads may reach',
    type: () => closedObject({ writes: names().optional(), reads: names().optional() }),
  },
} as const satisfies SettingTable;

const operation = () =>
  closedObject({
    effect: keyword(EFFECTS),
    approval: onOrOff(),
    idempotent: onOrOff(),
    description: text(),
    arguments: names(),
    private: someNames(),
    advice: z.record(z.string().regex(/^[45]\d\d$/), text()),
    result: closedObject({
      private: someNames(),
      untrusted: someNames(),
      keep: someNames(),
      files: onOrOff(),
      list: closedObject({ at: text(), summary: someNames().optional() }),
    }).partial(),
  }).partial();

export type OperationSettings = z.infer<ReturnType<typeof operation>>;

/** These hold for an API that is served straight from its spec. */
export const specSettings = {
  spec: generalSettings.spec,
  allowWrites: generalSettings.allowWrites,
  allowExternalRefs: generalSettings.allowExternalRefs,
  operations: {
    description: 'With --spec: the effect, approval, description, private fields and summary rows of operations',
    type: () => z.record(text(), operation()),
  },
} as const satisfies SettingTable;

export const apiSettings = { ...specSettings, ...connectionSettings };

export type ApiOptions = OptionsOf<typeof apiSettings>;

/** A name begins the names of tools and variables. */
const API_NAME = /^[a-z][a-z\d_-]{0,19}$/i;

export const apis: Setting<Record<string, ApiOptions>> = {
  description:
    'APIs to serve from their specs, by name. Each takes spec, baseUrl, allowWrites, allowExternalRefs, operations, headers, ca, cert, key, tokenUrl and scope',
  type: () => {
    const entry = closedObject(mapValues<Setting, z.ZodType>(apiSettings, ({ type }) => type().optional()));
    return z.record(
      z.string().regex(API_NAME),
      entry.refine(({ spec }) => spec !== undefined, 'an API needs "spec", the file or URL of its OpenAPI document'),
      {
        error: ({ code }) =>
          code === 'invalid_key' ? 'a name is a letter and up to 19 more letters, digits, - or _' : undefined,
      },
    );
  },
};

/** The keys under `apis.NAME`, with their own lines and folder. */
export function apiSource({ sources }: ResolvedSettings, name: string): Source {
  const given = sources.map((source) => source(apis)).find(Boolean);
  const entry = isObject(given?.value) ? given.value[name] : undefined;
  return (setting) => {
    const [key] = Object.entries<Setting>(apiSettings).find(([, known]) => known === setting) ?? [];
    if (!given || !key || !isObject(entry) || entry[key] === undefined) return undefined;
    return { ...given, value: entry[key], originOf: (below) => given.originOf([name, key, ...below]) };
  };
}
