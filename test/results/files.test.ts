import { expect, test } from 'vitest';
import { Media, presentMedia, readAsText } from '../../src/results/media.js';

test.each([
  ['%PDF-1.7', 'application/octet-stream', false, 'application/pdf'],
  [`%PDF-1.7${' '.repeat(2000)}`, 'application/pdf', true, undefined],
  ['PK\x03\x04', 'application/pdf', false, undefined],
  ['PK\x03\x04', 'application/pdf', true, 'application/octet-stream'],
  ['PK\x03\x04', 'application/zip', false, undefined],
  ['PK\x03\x04', 'application/zip', true, 'application/zip'],
])('file %# is embedded only if it fits, and is a PDF or allowed', (bytes, claimed, allowsFiles, mimeType) => {
  const { content } = presentMedia(new Media(Buffer.from(bytes), claimed), {
    notices: [],
    maxBytes: 2048,
    allowsFiles,
  });
  expect(content.slice(1)).toMatchObject(
    mimeType ? [{ type: 'resource', resource: { mimeType, blob: btoa(bytes) } }] : [],
  );
});

test.each([
  [Buffer.from('\uFEFFa,é\r\n'), 'a,é\r\n'],
  [Buffer.from('\x1B[31mfailed\x1B[0m'), '\x1B[31mfailed\x1B[0m'],
  [Buffer.from('\uFEFFa,é', 'utf16le'), 'a,é'],
  [Buffer.from('a\0b'), undefined],
  [Buffer.from('é', 'latin1'), undefined],
  [Buffer.from('%PDF-1.4'), undefined],
])('bytes %# are text only if they read as one', (bytes, text) => {
  expect(readAsText(bytes)).toBe(text);
});
