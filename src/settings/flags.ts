import { parseArgs } from 'node:util';
import { ConfigError } from '../common/errors.js';
import { suggestion } from '../common/suggest.js';
import { checkedValue, type Given, type Source } from './resolve.js';
import type { Setting } from './setting.js';

export interface CommandLine {
  readonly positionals: readonly string[];
  readonly source: Source;
  /** The flags as they were given, each with its value. */
  readonly flags: readonly { readonly setting: Setting; readonly name: string; readonly value?: string }[];
}

export function parseFlags(argv: readonly string[], settings: readonly Setting[]): CommandLine {
  const known = new Map<string, { setting: Setting; takesValue: boolean }>();
  for (const setting of settings) {
    const [name, placeholder] = setting.flag?.split(' ') ?? [];
    if (name) known.set(name, { setting, takesValue: placeholder !== undefined });
  }
  const options = [...known].map(([name, { takesValue }]) => [
    name.slice(2),
    { type: takesValue ? 'string' : 'boolean' },
  ]);
  // Not strict, so that the refusals below can name the cure.
  const { tokens, positionals } = parseArgs({
    args: [...argv],
    options: Object.fromEntries(options),
    strict: false,
    tokens: true,
  });

  const found = new Map<Setting, Given>();
  const flags = tokens.flatMap((token) => {
    if (token.kind !== 'option') return [];
    const { rawName: name, value, inlineValue } = token;
    const flag = known.get(name);
    if (!flag)
      throw new ConfigError(`There is no flag ${name}.${suggestion(name, [...known.keys()]) || ' See --help.'}`);
    const { setting, takesValue } = flag;
    if (found.has(setting) && takesValue && !setting.joinFlags)
      throw new ConfigError(`${name} is given twice. Give it once; a list takes commas.`);
    if (!takesValue && value !== undefined)
      throw new ConfigError(`${name} takes no value. Give it alone, or leave it out.`);
    if (takesValue && (value === undefined || (!inlineValue && value.startsWith('--')))) {
      throw new ConfigError(`${name} needs a value: ${setting.flag}.`);
    }
    const texts = tokens.flatMap((other) => (other.kind === 'option' && other.rawName === name && other.value) || []);
    const given: Given = setting.joinFlags
      ? { value: setting.joinFlags(texts), describeOrigin: () => name }
      : { value: value ?? !name.startsWith('--no-'), isText: takesValue, describeOrigin: () => name };
    checkedValue(setting, given);
    found.set(setting, given);
    return [{ setting, name, value }];
  });
  return { positionals, flags, source: (setting) => found.get(setting) };
}
