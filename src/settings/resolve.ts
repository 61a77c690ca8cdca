/** Finds each setting's value among the sources, checks it, and remembers where it came from. */
import { resolve } from 'node:path';
import untildify from 'untildify';
import type { core } from 'zod';
import { ConfigError } from '../common/errors.js';
import { valuesAt } from '../common/field-path.js';
import { isUrl } from '../common/text.js';
import type { OptionsOf, Setting, Settings, SettingTable } from './setting.js';

export interface Given {
  readonly value: unknown;
  /** From a flag or a variable, so that it may stand for a number, a switch or a list. */
  readonly isText?: boolean;
  /** What a relative path starts from. */
  readonly folder?: string;
  describeOrigin(path: readonly PropertyKey[]): string;
}

export type Source = (setting: Setting) => Given | undefined;

export interface ResolvedSettings extends Settings {
  /** The strongest first. */
  readonly sources: readonly Source[];
  /** Of several settings for one thing, the one that the strongest source gives. */
  strongest(...settings: Setting[]): Setting | undefined;
}

const SWITCH_WORDS = new Map([
  ...['true', '1', 'yes', 'on'].map((word): [string, boolean] => [word, true]),
  ...['false', '0', 'no', 'off'].map((word): [string, boolean] => [word, false]),
]);

/** An earlier source beats a later one. */
export function resolveSettings(sources: readonly Source[]): ResolvedSettings {
  const values = new Map<Setting, unknown>();
  const givenFor = (setting: Setting): Given | undefined => sources.map((source) => source(setting)).find(Boolean);

  function get<T>(setting: Setting<T> & { readonly default: unknown }): T;
  function get<T>(setting: Setting<T>): T | undefined;
  function get(setting: Setting): unknown {
    if (!values.has(setting)) {
      const given = givenFor(setting);
      values.set(setting, given ? checkedValue(setting, given) : setting.default);
    }
    return values.get(setting);
  }

  return {
    get,
    sources,
    describeOrigin: (setting, path = []) => givenFor(setting)?.describeOrigin(path) ?? 'default',
    strongest: (...settings) => sources.map((source) => settings.find(source)).find(Boolean),
  };
}

export function readTable<Table extends SettingTable>(table: Table, settings: Settings): OptionsOf<Table>;
export function readTable(table: SettingTable, settings: Settings): OptionsOf<SettingTable> {
  return Object.fromEntries(Object.entries(table).map(([key, setting]) => [key, settings.get(setting)]));
}

/** The flag, variable or line that turned a switch on. */
export function findSwitchOrigin(settings: Settings, setting: Setting<boolean>): string | undefined {
  return settings.get(setting) ? settings.describeOrigin(setting) : undefined;
}

export function checkedValue<T>(setting: Setting<T>, given: Given): T;
export function checkedValue(setting: Setting, given: Given): unknown {
  if (given.isText) refuseUnexpanded(String(given.value), given.describeOrigin([]));
  const type = setting.type();
  const readings = given.isText ? listReadings(String(given.value)) : [given.value];
  const results = readings.map((reading) => type.safeParse(reading));
  const value = results.find(({ success }) => success)?.data;
  if (value === undefined)
    throw refusal(
      results.flatMap(({ error }) => error?.issues ?? []),
      given,
    );
  return setting.path && typeof value === 'string' ? resolvePath(value, given) : value;
}

export function resolvePath(path: string, { folder = '' }: Given): string {
  return isUrl(path) ? path : resolve(folder, untildify(path));
}

/** `${NAME}`, `${env:NAME}` or `${NAME:-default}` anywhere, or `$SOME_NAME` or `%NAME%` as the last word. */
const UNEXPANDED = /\$\{[A-Za-z_][\w.]*(:[^{}]*)?\}|(^|\s)(\$[A-Z][A-Z\d]*_\w+|%[A-Z][A-Z\d_]{2,}%)\s*$/;

/** Not every MCP client expands variables in its configuration. The text is not quoted, since it may be a secret. */
export function refuseUnexpanded(text: string, origin: string): void {
  if (!UNEXPANDED.test(text)) return;
  throw new ConfigError(
    `${origin} holds a variable's name in place of its value: the client or shell did not expand it. Set that variable where the client reads it, or write the value itself.`,
  );
}

/** A comma inside a glob's braces separates nothing. */
function listReadings(text: string): unknown[] {
  const trimmed = text.trim();
  const list = trimmed.split(/,(?![^{]*\})/).map((item) => item.trim());
  const number = /^-?\d+(\.\d+)?$/.test(trimmed) ? [Number(trimmed)] : [];
  const onOrOff = SWITCH_WORDS.get(trimmed.toLowerCase());
  return [list, trimmed, ...number, ...(onOrOff === undefined ? [] : [onOrOff])];
}

export function describeEmptyKey(key: string): string {
  return `"${key}" has no value. Give one, indented if it stands on the lines below, or remove the key.`;
}

function refusal(issues: readonly core.$ZodIssue[], given: Given): ConfigError {
  // A misspelt key explains the missing one, and a bound says more than a wrong type.
  const issue =
    issues.find(({ code }) => code === 'unrecognized_keys') ??
    issues.find(({ code }) => code !== 'invalid_type') ??
    issues[given.isText ? 1 : 0];
  const path = [...(issue?.path ?? []), ...(issue?.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : [])];
  const isEmpty = issue?.path.length && valuesAt(given.value, issue.path.map(String))[0] === null;
  const reason = isEmpty
    ? describeEmptyKey(String(path.at(-1)))
    : (issue?.message ?? 'expected a value').replace('Invalid input: ', '');
  return new ConfigError(`${given.describeOrigin(path)}: ${reason}${/[.?]$/.test(reason) ? '' : '.'}`);
}
