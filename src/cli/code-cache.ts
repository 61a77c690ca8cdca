/** Keeps V8's compiled code from one run to the next. Node's own cache needs Node 22, and misses what runs later. */
import { readFileSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Script } from 'node:vm';
import { openCache } from '../common/file-cache.js';

/** A first run that is killed outright still leaves a cache, if it lives this long. */
const FIRST_SAVE_MS = 3000;
const GROWTH_WORTH_SAVING = 1.02;

/**
 * Runs the executable's bundle. V8 compiles a function when it is first called, so the cache is taken at the end of
 * a run, and again whenever a run has compiled more.
 */
export function requireCached<Exports>(file: string): Exports {
  // V8 checks little more than the length of the source, and can crash on damaged data. The cache checks the rest.
  const cache = openCache('code');
  const { ino, size, ctimeMs } = statSync(file);
  const key = [file, ino, size, ctimeMs, process.version, process.arch].join();
  const cachedData = cache.get(key);
  const script = new Script(readFileSync(file, 'utf8'), { filename: file, cachedData });

  let savedBytes = cachedData && !script.cachedDataRejected ? cachedData.length : 0;
  function save(): void {
    const compiled = script.createCachedData();
    if (compiled.length <= savedBytes * GROWTH_WORTH_SAVING) return;
    savedBytes = compiled.length;
    cache.put(key, compiled);
  }
  process.once('exit', save);
  if (savedBytes === 0) setTimeout(save, FIRST_SAVE_MS).unref();

  const module = { exports: Object.create(null) };
  const importMeta = { url: pathToFileURL(file).href, filename: file, dirname: dirname(file) };
  script.runInThisContext()(module, createRequire(file), importMeta);
  return module.exports;
}
