import { expect, it } from 'vitest';
import { findViolations } from '../../src/openapi/client-limits.js';
import { connectStdio } from '../support/executable.js';

it.each([[[]], [['lax']], [['taskmarket']], [['cerase']], [['cerase', '--behind-gateway']], [['--read-only']]])(
  'keeps the tool list of %j within what clients accept',
  async (args) => {
    const { tools } = await (await connectStdio(['serve', '--sandbox', ...args])).listTools();
    expect(findViolations(tools)).toEqual([]);
    expect(tools.length).toBeGreaterThanOrEqual(5);
    expect(tools.length).toBeLessThanOrEqual(40);
    expect(Buffer.byteLength(JSON.stringify(tools))).toBeLessThanOrEqual(32_000);

    const names = tools.map(({ name }) => name);
    const mentioned = tools.flatMap(({ description }) =>
      [...description.matchAll(/`(\w+_\w+)`/g)].map(([, name]) => name),
    );
    expect(mentioned.filter((name) => !names.includes(name))).toEqual([]);
    const hints = ['destructiveHint', 'idempotentHint', 'openWorldHint', 'readOnlyHint'];
    for (const { annotations } of tools) expect(Object.keys(annotations).sort()).toEqual(hints);
  },
);
