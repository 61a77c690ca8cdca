import { join } from 'node:path';

export function preparedDatabase(folder: string): string {
  return join(folder, 'state.mdb');
}
