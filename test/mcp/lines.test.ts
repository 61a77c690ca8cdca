import fc from 'fast-check';
import { expect, it } from 'vitest';
import { LineReader } from '../../src/mcp/lines.js';
import { MAX_MESSAGE_BYTES } from '../../src/mcp/message.js';

function read(text: string, chunkBytes: number) {
  const heard: unknown[] = [];
  const reader = new LineReader({ line: (line) => heard.push(line), tooLong: (id) => heard.push({ id }) });
  const bytes = Buffer.from(text);
  for (let start = 0; start < bytes.length; start += chunkBytes) reader.push(bytes.subarray(start, start + chunkBytes));
  reader.endLine();
  return heard;
}

it('gives the same lines wherever the chunks break', () => {
  const lines = fc.array(fc.string({ unit: 'grapheme' }).map((text) => JSON.stringify(text)));
  fc.assert(
    fc.property(lines, fc.integer({ min: 1, max: 40 }), fc.constantFrom('\n', '\r\n', '\n\n'), (sent, size, end) => {
      expect(read(`\uFEFF${sent.join(end)}`, size)).toEqual(sent);
    }),
  );
});

it('takes a line of exactly 1 MiB, and no more', () => {
  const longest = 'x'.repeat(MAX_MESSAGE_BYTES);
  expect(read(`${longest}\n${longest}x\nnext\n`, 65_536)).toEqual([longest, { id: undefined }, 'next']);
});

const params = `"params":{"id":99,"text":"${'x'.repeat(3 * MAX_MESSAGE_BYTES)}","id":98}`;

it.each([
  ['first', `{"jsonrpc":"2.0","id":7,"method":"tools/call",${params}}`, 7],
  ['after the method', `{"method": "tools/call", "id": "a-1", ${params}}`, 'a-1'],
  ['last', `{"method":"tools/call",${params},"jsonrpc":"2.0","id":0}`, 0],
  ['before the version', `{${params},"id":7,"jsonrpc":"2.0"}`, 7],
  ['only among the parameters', `{"method":"tools/call",${params}}`, undefined],
])('finds the id of a long line when it stands %s', (_, line, id) => {
  expect(read(line, 65_536)).toEqual([{ id }]);
});
