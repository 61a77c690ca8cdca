import { buildSettingTree, type Config } from '../app/config.js';
import { type CommandLine, parseFlags } from '../settings/flags.js';
import { generalSettings } from '../settings/general.js';
import type { Setting } from '../settings/setting.js';
import { layerSettings, settingsIn } from '../settings/sources.js';
import type { CommandContext } from './command.js';

/**
 * Reads the flags of `serve`, and any `ownFlags` of the command, over the environment, over the policy file.
 * `names` holds every word that is not a flag.
 */
export async function readCommandLine(
  argv: readonly string[],
  { overlays, env }: CommandContext,
  ownFlags: readonly Setting[] = [],
): Promise<Config & Pick<CommandLine, 'flags'>> {
  const tree = buildSettingTree(overlays);
  const { positionals, flags, source } = parseFlags(argv, [...settingsIn(tree), ...ownFlags]);
  const file = layerSettings(source, env).get(generalSettings.config);
  const policyFile =
    file === undefined ? undefined : (await import('../settings/policy-file.js')).policyFileSource(file, tree);
  return { names: positionals, flags, overlays, env, settings: layerSettings(source, env, policyFile) };
}
