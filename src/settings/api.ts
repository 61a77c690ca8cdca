/** The settings of one API. They stand under `apis.NAME`, or at the top when they are for `--spec` or the only upstream. */
import * as z from 'zod';
import { ConfigError } from '../common/errors.js';
import { isObject } from '../common/json.js';
import { mapValues } from '../common/records.js';
import { EFFECTS } from '../openapi/effect.js';
import { generalSettings } from './general.js';
import type { ResolvedSettings, Source } from './resolve.js';
import type { OptionsOf, Setting, SettingTable } from './setting.js';
import { closedObject, keyword, names, onOrOff, someNames, text, wholeNumber } from './types.js';

export type HeaderSetting =
  string | { readonly env?: string; readonly file?: string; readonly claim?: string; readonly prefix?: string };

function header(): z.ZodType<HeaderSetting> {
  const literal = z.union([text(), z.number().transform(String), z.boolean().transform(String)]);
  const kept = closedObject({ env: text(), file: text(), claim: text(), prefix: z.string() }).partial();
  const error = 'expected text, { env: VARIABLE }, { file: PATH } or { claim: NAME }';
  const hasOneSource = ({ env, file, claim }: z.infer<typeof kept>): boolean =>
    [env, file, claim].filter(Boolean).length === 1;
  return z.union([literal, kept.refine(hasOneSource, error)], { error });
}

const tokenExchange = () =>
  closedObject({ audience: text(), resource: text(), scope: text() })
    .partial()
    .refine((target) => Object.keys(target).length > 0, 'expected the audience, resource or scope of the token to get');

export type TokenExchangeSettings = z.infer<ReturnType<typeof tokenExchange>>;

const login = () =>
  closedObject({
    clientId: z.union([text(), z.int().transform(String)]),
    clientSecret: closedObject({ env: text() }).optional(),
    issuer: text().optional(),
    authorizationUrl: text().optional(),
    scope: text().optional(),
    port: wholeNumber(1, 65_535)().optional(),
  });

export type LoginSettings = z.infer<ReturnType<typeof login>>;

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
    description:
      'Headers for every request. In the policy file, a value can also be a secret from { env } or { file }, or a { claim } of the caller, with an optional prefix',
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
  tokenExchange: {
    description: "With auth: the audience, resource or scope for which each caller's token is exchanged",
    type: tokenExchange,
  },
  login: { description: 'The OAuth2 client with which "specgate login" signs one person in', type: login },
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
    'APIs to serve from their specs, by name. Each takes spec, baseUrl, allowWrites, allowExternalRefs, operations, headers, ca, cert, key, tokenUrl, tokenExchange, login and scope',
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
    return { ...given, value: entry[key], describeOrigin: (below) => given.describeOrigin([name, key, ...below]) };
  };
}
