import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, sep } from 'node:path';

interface SpecCopies {
  /** Where each file goes, within the project's `openapi` folder. */
  readonly copies: ReadonlyMap<string, string>;
  /** Where the spec's own file goes, with `/` on every system. */
  readonly root: string;
}

/** The files keep their places beside one another, so that their references hold. URLs stay where they are. */
export function specCopies([spec = '', ...referenced]: readonly string[]): SpecCopies {
  const files = [spec, ...referenced.filter((file) => isAbsolute(file) && existsSync(file))];
  let top = dirname(spec);
  while (files.some((file) => relative(top, file).startsWith(`..${sep}`))) top = dirname(top);
  // In a folder of their own, none of them can take the place of apis.yaml.
  const placeCopy = (file: string): string => join('spec', relative(top, file));
  return { copies: new Map(files.map((file) => [file, placeCopy(file)])), root: placeCopy(spec).replaceAll(sep, '/') };
}
