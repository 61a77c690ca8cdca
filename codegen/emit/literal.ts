/** Data as JavaScript source. Every piece of a spec's text enters generated code through here. */
import { isObject } from '../../src/common/json.js';

type Member = readonly [name: string, source: string];

const WIDTH = 110;

export function quote(text: string): string {
  return escapeUnseen(JSON.stringify(text));
}

/** Line separators and direction marks could make code read otherwise than it runs. */
export function escapeUnseen(source: string): string {
  const escaped = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return source.replace(/[\u007f-\u009f\u2028\u2029\p{Cf}]/gu, (unseen) => unseen.split('').map(escaped).join(''));
}

/** Written plainly, `__proto__` would set the object's prototype. */
function propertyKey(name: string): string {
  if (name === '__proto__') return `[${quote(name)}]`;
  return /^[a-z_]\w*$/i.test(name) ? name : quote(name);
}

export function literal(value: unknown): string {
  if (typeof value === 'string') return quote(value);
  if (Array.isArray(value)) return enclosed('[', value.map(literal), ']');
  return isObject(value) ? emitObject(emitMembers(value)) : (JSON.stringify(value) ?? 'null');
}

export function emitMembers(value: object): Member[] {
  const stated = Object.entries(value).filter(([, member]) => member !== undefined);
  return stated.map(([name, member]) => [name, literal(member)]);
}

/** An object literal whose values are source already. The members of `base` are spread before them. */
export function emitObject(members: readonly Member[], base?: string): string {
  const parts = members.map(([name, source]) => `${propertyKey(name)}: ${source}`);
  if (base) parts.unshift(`...${base}`);
  return parts.length === 0 ? '{}' : enclosed('{ ', parts, ' }');
}

function enclosed(open: string, parts: readonly string[], close: string): string {
  const length = parts.reduce((sum, part) => sum + part.length + 2, 0);
  if (length <= WIDTH) return open + parts.join(', ') + close;
  return `${open.trim()}\n  ${parts.join(',\n').replaceAll('\n', '\n  ')},\n${close.trim()}`;
}
