/** Keeps V8's compiled code from one run to the next. Node's own cache needs Node 22, and misses what runs later. */
import { isAscii } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Script } from 'node:vm';
import { openCache } from '../common/file-cache.js';

/** A first run that is killed outright still leaves a cache, if it lives this long. */
const FIRST_SAVE_MS = 3000;
const GROWTH_WORTH_SAVING = 1.02;

/** Runs one of the executable's bundles. It requires the others by relative paths. */
export function runBundle<Exports>(file: string): Exports {
  const folder = dirname(file);
  const requirePackage = createRequire(file);
  const bundles = new Map<string, unknown>();
  function require(path: string): unknown {
    if (!path.startsWith('./')) return requirePackage(path);
    if (!bundles.has(path)) bundles.set(path, runBundle(join(folder, path)));
    return bundles.get(path);
  }
  const module = Object.create(null);
  compile(file).runInThisContext()(module, require, { url: pathToFileURL(file).href, filename: file, dirname: folder });
  return module.exports;
}

/**
 * V8 compiles a function when it is first called, so the cache is taken at the end of a run, and again whenever a run
 * has compiled more.
 */
function compile(file: string): Script {
  // V8 checks little more than the length of the source, and can crash on damaged data. The cache checks the rest.
  const cache = openCache('code');
  const { ino, size, ctimeMs } = statSync(file);
  const key = [file, ino, size, ctimeMs, process.version, process.arch].join();
  const cachedData = cache.get(key);
  const script = new Script(readSource(file), { filename: file, cachedData });

  let savedBytes = cachedData && !script.cachedDataRejected ? cachedData.length : 0;
  function save(): void {
    const compiled = script.createCachedData();
    if (compiled.length <= savedBytes * GROWTH_WORTH_SAVING) return;
    savedBytes = compiled.length;
    cache.put(key, compiled);
  }
  process.once('exit', save);
  if (savedBytes === 0) setTimeout(save, FIRST_SAVE_MS).unref();
  return script;
}

/** V8 keeps the source for good. ASCII needs no decoding, and takes one byte a character in place of two. */
function readSource(file: string): string {
  const bytes = readFileSync(file);
  return bytes.toString(isAscii(bytes) ? 'latin1' : 'utf8');
}
