/** A text that was not UTF-8 would be written back as other bytes, so it is shown behind a marker that no write may hold. */
import { isAscii, isUtf8 } from 'node:buffer';
import { isObject } from '../common/json.js';
import { findBodyType } from '../http/response.js';
import { NOT_UTF8 } from '../privacy/mask.js';
import type { RegisteredTool } from '../tools/registry.js';
import type { ToolOutput } from '../tools/tool.js';
import type { Invocation } from './invocation.js';

const NOTICE = `${NOT_UTF8} marks a text in another charset, or with invalid bytes. It cannot be written back exactly.`;

/** It takes masked output, since the rules for masking read a text from its first character. */
export function markTranscoded(output: ToolOutput, tool: RegisteredTool, invocation: Invocation): ToolOutput {
  const { data, notices } = output;
  const { response, services } = invocation;
  if (!response || !isObject(data) || typeof data.text !== 'string') return output;
  const { bytes } = response;
  const { mediaType, charset = 'utf-8' } = findBodyType(response);
  const isExact = charset === 'utf-8' ? isUtf8(bytes) : isAscii(bytes) && !/^(?:utf-16|iso-2022)/.test(charset);
  if (isExact || data.mediaType !== mediaType) return output;
  // A forge reads a raw file at one URL and writes it at another, so any write of the API counts.
  const mayWrite = services.registry.tools.some(
    (other) => other.overlay === tool.overlay && other.definition.effect !== 'read' && invocation.canUse(other.name),
  );
  return mayWrite ? { data: { ...data, text: NOT_UTF8 + data.text }, notices: [...notices, NOTICE] } : output;
}
