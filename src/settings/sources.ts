/** The environment, and any tree of keys: a library's options or a policy file. */
import { ConfigError } from '../common/errors.js';
import { isObject, type JsonObject } from '../common/json.js';
import {
  checkedValue,
  describeEmptyKey,
  type Given,
  type ResolvedSettings,
  resolveSettings,
  type Source,
} from './resolve.js';
import type { Setting, SettingTable } from './setting.js';
import { unknownKey } from './types.js';

export type Environment = Readonly<Record<string, string | undefined>>;

/** Every setting there is: those at the top, and each overlay's under its name. */
export interface SettingTree {
  readonly top: SettingTable;
  readonly sections: ReadonlyMap<string, SettingTable>;
}

export function settingsIn({ top, sections }: SettingTree): Setting[] {
  return [top, ...sections.values()].flatMap((table) => Object.values(table));
}

/** A flag or a library's option beats a variable, which beats the policy file. */
export function layerSettings(given: Source, env: Environment, policyFile?: Source): ResolvedSettings {
  return resolveSettings([given, environmentSource(env), ...(policyFile ? [policyFile] : [])]);
}

/** An empty variable counts as unset, since client configurations are full of them. */
export function environmentSource(env: Environment): Source {
  return (setting) => {
    const name = setting.env?.find((candidate) => env[candidate]?.trim());
    return name === undefined ? undefined : { value: env[name], isText: true, describeOrigin: () => name };
  };
}

interface Keys {
  readonly values: JsonObject;
  readonly folder?: string;
  describeOrigin(path: readonly PropertyKey[]): string;
}

/** Checks every key and value at once, so that a mistake shows even where a stronger source hides it. */
export function keysSource({ values, folder, describeOrigin }: Keys, tree: SettingTree): Source {
  const found = new Map<Setting, Given>();

  function read(object: JsonObject, table: SettingTable, sections: SettingTree['sections'], at: string[]): void {
    for (const [key, value] of Object.entries(object)) {
      const path = [...at, key];
      const setting = Object.hasOwn(table, key) ? table[key] : undefined;
      const section = sections.get(key);
      if (!setting && !section) {
        throw new ConfigError(
          `${describeOrigin(path)}: ${unknownKey(key, [...Object.keys(table), ...sections.keys()])}`,
        );
      }
      if (value === undefined) continue;
      if (setting && value === null) throw new ConfigError(`${describeOrigin(path)}: ${describeEmptyKey(key)}`);
      if (setting) {
        const given: Given = { value, folder, describeOrigin: (below) => describeOrigin([...path, ...below]) };
        checkedValue(setting, given);
        found.set(setting, { ...given, value: structuredClone(value) });
      } else if (section && isObject(value)) read(value, section, new Map(), path);
      else if (value !== null)
        throw new ConfigError(`${describeOrigin(path)}: expected the settings of ${key}, as keys and values.`);
    }
  }

  read(values, tree.top, tree.sections, []);
  return (setting) => found.get(setting);
}
