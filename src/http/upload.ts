/** Files in a request: bytes from a program, or base64 and text from a tool. */
import { createRequire } from 'node:module';
import { isObject } from '../common/json.js';
import { lazy } from '../common/lazy.js';
import { invalid } from './failures.js';

export interface Upload {
  readonly content: string | Uint8Array | Blob;
  readonly filename?: string;
  readonly contentType?: string;
}

// Writing a request cannot wait for `import()`.
const loadMimeTypes = lazy((): typeof import('mrmime') => createRequire(import.meta.url)('mrmime'));

export function isBytes(value: unknown): value is Uint8Array | Blob {
  return value instanceof Uint8Array || value instanceof Blob;
}

export function toBytes(value: unknown, subject: string): Uint8Array | Blob {
  if (isBytes(value)) return value;
  // Node skips what is not base64, and would send the remains as the file.
  const text = typeof value === 'string' ? value.replace(/\r?\n/g, '') : undefined;
  if (text === undefined || !/^[\w+/-]*={0,2}$/.test(text) || text.length % 4 === 1) {
    throw invalid(`${subject} is a file: give its bytes as base64 text.`);
  }
  return Buffer.from(text, 'base64');
}

export function toUpload(value: unknown, subject: string): Upload {
  if (value instanceof Blob) {
    return {
      content: value,
      filename: value instanceof File ? value.name : undefined,
      contentType: value.type || undefined,
    };
  }
  if (isBytes(value) || !isObject(value)) return { content: toBytes(value, subject) };
  const { filename, contentType, text, base64 } = value;
  if (typeof filename !== 'string' || (text === undefined) === (base64 === undefined)) {
    throw invalid(`${subject} is a file: give its "filename", and either "text" or "base64".`);
  }
  return {
    content: typeof text === 'string' ? text : toBytes(base64, subject),
    filename,
    contentType: typeof contentType === 'string' ? contentType : loadMimeTypes().lookup(filename),
  };
}
