import envPaths, { type Paths } from 'env-paths';

/** Where this system keeps a user's data and caches, for this program. */
export function userFolders(): Paths {
  return envPaths('specgate', { suffix: '' });
}
