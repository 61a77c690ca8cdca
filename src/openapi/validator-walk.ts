/**
 * How one validator calls another, so that a value of any shape is judged in linear time and memory.
 * A verdict is cheap and a fault's description is not, so only the first faults are described.
 */
import type { core, ZodType } from 'zod';

type Issues = readonly core.$ZodIssue[];

/** Enough for repair to mend a long list in its few rounds. */
const MOST_ISSUES = 5000;
/** A verdict that took fewer steps is cheaper to reach again than to keep. */
const STEPS_WORTH_KEEPING = 32;
const NOT_VALID = 'is not valid';
const UNDESCRIBED: Issues = [{ code: 'custom', message: NOT_VALID, path: [] }];

/** The definitions that references stand for. */
const targets = new WeakMap<ZodType, () => ZodType>();

/** Checks are synchronous, so there is one walk at a time. */
const walk = {
  depth: 0,
  steps: 0,
  described: 0,
  /** Only a verdict is wanted. */
  isQuiet: false,
  /** By definition, then by value. */
  verdicts: new Map<ZodType, Map<unknown, Issues>>(),
};

/** A check whose calls to other validators all belong to one walk. */
export function walking<Value>(check: core.CheckFn<Value>): core.CheckFn<Value> {
  return (payload) => {
    walk.depth++;
    try {
      check(payload);
    } finally {
      if (--walk.depth === 0) {
        walk.described = 0;
        if (walk.verdicts.size > 0) walk.verdicts.clear();
      }
    }
  };
}

export function wantsIssues(): boolean {
  return !walk.isQuiet && walk.described < MOST_ISSUES;
}

/** Whether a check that has found a fault may skip the rest of its value. */
export function hasSeenEnough({ issues }: core.ParsePayload): boolean {
  return issues.length > 0 && !wantsIssues();
}

export function passes(validator: ZodType, value: unknown): boolean {
  const { isQuiet } = walk;
  const definition = targets.get(validator);
  walk.isQuiet = true;
  walk.steps++;
  try {
    return definition ? judgeOnce(definition(), value).length === 0 : validator.validate(value);
  } finally {
    walk.isQuiet = isQuiet;
  }
}

export function listIssues(validator: ZodType, value: unknown): Issues {
  walk.steps++;
  const issues = validator.safeParse(value).error?.issues.slice(0, MOST_ISSUES) ?? [];
  walk.described += issues.length;
  return issues;
}

/** Passes on another validator's issues as they are, since repair reads their codes and paths. */
export function delegate(payload: core.ParsePayload, validator: ZodType, value: unknown, step?: PropertyKey): void {
  report(payload, judge(validator, value), step);
}

/** Makes `blank` stand for a definition that is built on first use. */
export function referTo(blank: ZodType, definition: () => ZodType): ZodType {
  const reference = blank.check(walking((payload) => report(payload, judgeOnce(definition(), payload.value))));
  targets.set(reference, definition);
  return reference;
}

export function report(payload: core.ParsePayload, issues = UNDESCRIBED, step?: PropertyKey): void {
  if (issues === UNDESCRIBED) {
    // The usual case in a union, where copying an issue would be most of the work.
    payload.issues.push({
      code: 'custom',
      message: NOT_VALID,
      input: undefined,
      path: step === undefined ? [] : [step],
    });
    return;
  }
  for (const issue of issues) {
    payload.issues.push({
      ...issue,
      input: undefined,
      path: step === undefined ? [...issue.path] : [step, ...issue.path],
    });
  }
}

/** Each branch of a recursive union checks the same children, which would double the work at every level. */
function judgeOnce(definition: ZodType, value: unknown): Issues {
  const known = walk.verdicts.get(definition)?.get(value);
  if (known?.length === 0) return known;
  if (known && !wantsIssues()) return UNDESCRIBED;
  if (known && known !== UNDESCRIBED) return known;
  const { steps } = walk;
  const issues = judge(definition, value);
  if (walk.steps - steps >= STEPS_WORTH_KEEPING) {
    walk.verdicts.set(definition, (walk.verdicts.get(definition) ?? new Map()).set(value, issues));
  }
  return issues;
}

function judge(validator: ZodType, value: unknown): Issues {
  if (wantsIssues()) return listIssues(validator, value);
  return passes(validator, value) ? [] : UNDESCRIBED;
}
