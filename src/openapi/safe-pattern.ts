/** A spec's pattern may take years on the wrong text, and the text comes from a model that reads strangers. */
import { createRequire } from 'node:module';
import { createContext, Script } from 'node:vm';
import { CallError } from '../common/errors.js';
import { lazy } from '../common/lazy.js';

type Matcher = (text: string) => boolean;

/** How many times the built-in engine may go over a text. */
const MOST_PASSES = 256;
/** For all the texts of one call whose patterns RE2 cannot run. */
const BACKTRACKING_MS = 500;
/** Without the `u` flag these are plain characters to JavaScript, and syntax to RE2. */
const READ_OTHERWISE = /\\[AzQEapPC\d]|\[:/;

// A check cannot wait for `import()`.
const loadRe2 = lazy((): typeof import('re2js') => createRequire(import.meta.url)('re2js'));
const watchdog = lazy(() => ({ script: new Script('matches()'), context: createContext() }));

let allowance: { ms: number } | undefined;

/** All the patterns that `judge` meets share one allowance of time. */
export function sharingPatternTime<T>(judge: () => T): T {
  if (allowance) return judge();
  allowance = { ms: BACKTRACKING_MS };
  try {
    return judge();
  } finally {
    allowance = undefined;
  }
}

/** Uses the built-in engine where that is sure to be quick, then RE2, which is linear, and last a watchdog. */
export function createMatcher(expression: RegExp): Matcher {
  const longest = findLongestQuickText(expression.source);
  const guarded = lazy(() => compileLinear(expression) ?? ((text: string) => matchInTime(expression, text)));
  return (text) => (text.length <= longest ? expression.test(text) : guarded()(text));
}

/** Each loop beyond the first may multiply the work by the text's length, and each choice may double it. */
function findLongestQuickText(source: string): number {
  const syntax = source
    .replace(/\\[1-9k]|(\\.|\[(?:\\.|[^\]\\])*\])/gs, (_, atom?: string) => (atom ? 'x' : 'x*'))
    .replace(/\(\?/g, '(');
  const count = (pattern: RegExp): number => syntax.match(pattern)?.length ?? 0;
  const passes = MOST_PASSES / 2 ** count(/[?|]/g);
  if (passes < 1 || /\)[*+{]/.test(syntax)) return -1;
  const isAnchored = syntax.startsWith('^') && !syntax.includes('|');
  const loops = count(/[*+]|\{\d+,/g) + (isAnchored ? 0 : 1);
  return loops <= 1 ? Number.POSITIVE_INFINITY : passes ** (1 / (loops - 1));
}

/** Nothing, for what RE2 lacks: lookaround, backreferences, or a count past 1000. */
function compileLinear(expression: RegExp): Matcher | undefined {
  if (!expression.unicode && READ_OTHERWISE.test(expression.source)) return undefined;
  const { RE2JS, RE2JSException } = loadRe2();
  try {
    const compiled = RE2JS.compile(RE2JS.translateRegExp(expression));
    return (text) => compiled.test(text);
  } catch (error) {
    if (error instanceof RE2JSException) return undefined;
    throw error;
  }
}

function matchInTime(expression: RegExp, text: string): boolean {
  const { script, context } = watchdog();
  const left = allowance ?? { ms: BACKTRACKING_MS };
  const start = performance.now();
  try {
    context.matches = () => expression.test(text);
    // A timeout that is not positive is refused, which ends the call just as well.
    return script.runInContext(context, { timeout: Math.ceil(left.ms) });
  } catch {
    throw new CallError(
      'INVALID_ARGUMENTS',
      'The texts take too long to check against their pattern. Send fewer or shorter ones. Nothing was sent.',
    );
  } finally {
    context.matches = undefined;
    left.ms -= performance.now() - start;
  }
}
