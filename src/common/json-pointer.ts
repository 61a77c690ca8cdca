/** One step of a JSON Pointer (RFC 6901), in which `/` and `~` are escaped. */
export function toPointerStep(key: string): string {
  return key.replaceAll('~', '~0').replaceAll('/', '~1');
}

export function fromPointerStep(step: string): string {
  return step.replaceAll('~1', '/').replaceAll('~0', '~');
}
