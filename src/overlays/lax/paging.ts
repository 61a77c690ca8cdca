import { api } from '../../../generated/lax/operations.js';

interface Paging {
  readonly limit?: number;
  readonly offset?: number;
}

/** The registry gives no total and no cursor: only a short page marks the end. */
export function nextOffset(
  route: 'GET /search' | 'GET /jobs',
  { limit, offset = 0 }: Paging,
  rows: readonly unknown[] | undefined,
): Paging | undefined {
  const pageSize = limit ?? Number(api.operations[route].arguments.limit?.schema.default);
  return Array.isArray(rows) && rows.length >= pageSize ? { offset: offset + rows.length } : undefined;
}
