import type { ZodType } from 'zod';

/** One setting, defined once. Flags, variables, the policy file, library options, help and docs all come from it. */
export interface Setting<T = unknown> {
  readonly description: string;
  /** Built only when a value is given, which keeps start-up short. */
  readonly type: () => ZodType<T>;
  readonly default?: T;
  /** As help shows it: `--port N`, or `--read-only` for a switch. A `--no-` switch sets false. */
  readonly flag?: string;
  /** For a flag that may be repeated: makes the setting's value from the texts of them all. */
  joinFlags?(texts: readonly string[]): unknown;
  /** The first that is set wins. */
  readonly env?: readonly string[];
  /** The value is never printed. */
  readonly secret?: true;
  /** A file or folder. It is made absolute, from the policy file's folder when that is where it stands. A URL stays. */
  readonly path?: true;
}

/** Settings by their key in the policy file and in the library's options. */
export type SettingTable = Readonly<Record<string, Setting>>;

/** The options that a table of settings takes. */
export type OptionsOf<Table> = {
  readonly [Key in keyof Table]?: Table[Key] extends Setting<infer T> ? T : never;
};

/** The settings in force. A flag or library option beats a variable, which beats the policy file. */
export interface Settings {
  get<T>(setting: Setting<T> & { readonly default: unknown }): T;
  get<T>(setting: Setting<T>): T | undefined;
  /** Where the value came from, in words: `--port`, `PORT`, `policy.yaml:3` or `default`. `path` leads into the value. */
  describeOrigin(setting: Setting, path?: readonly PropertyKey[]): string;
}
