/** The kinds of value that settings take. */
import * as z from 'zod';
import { parseDuration } from '../common/duration.js';
import { suggestion } from '../common/suggest.js';

const A_DURATION = 'expected a length of time such as 30s, 15m, 1h or 7d';

export const onOrOff = (): z.ZodType<boolean> => z.boolean();
export const text = (): z.ZodType<string> => z.string().min(1, 'expected text that is not empty');
export const wholeNumber = (least: number, most: number) => (): z.ZodType<number> => {
  const error = `expected a whole number from ${least} to ${most}`;
  return z.int().min(least, error).max(most, error);
};

export const names = (): z.ZodType<readonly string[]> => list(text());
export const someNames = (): z.ZodType<readonly string[]> =>
  names().refine((list) => list.length > 0, 'expected at least one name');

/** With an `@` past the host, part of a password has been read as the host or the path, and those are printed. */
export const postgresUrl = (): z.ZodType<string> =>
  z
    .string()
    .refine(
      (url) => /^postgres(ql)?:\/\/[^/?#]*([/?][^@#]*)?$/i.test(url) && URL.canParse(url),
      'expected postgres://USER:PASSWORD@HOST/DATABASE, with any special character in the password percent-encoded',
    );

export const duration = (): z.ZodType<string> =>
  z.string(A_DURATION).refine((value) => parseDuration(value) !== undefined, A_DURATION);

/** NaN for anything but an ISO date or time. One without a zone is in UTC, as the tables that show times are. */
export function parseTime(text: string): number {
  const iso = text.replace(' ', 'T');
  if (z.iso.date().safeParse(iso).success || z.iso.datetime({ offset: true }).safeParse(iso).success)
    return Date.parse(iso);
  return z.iso.datetime({ local: true }).safeParse(iso).success ? Date.parse(`${iso.replace(/Z$/, '')}Z`) : Number.NaN;
}

/** A date, or a length of time back from now. It is read as milliseconds since 1970. */
export const pastTime = (): z.ZodType<number> =>
  z
    .string()
    .transform((value) =>
      /^\d{4}-\d\d-\d\d/.test(value) ? parseTime(value) : Date.now() - (parseDuration(value) ?? Number.NaN),
    )
    .refine((time) => !Number.isNaN(time), 'expected a date such as 2027-01-31, or a length of time such as 2h or 7d');

/** One item stands for a list of one. */
export function list<Item>(item: z.ZodType<Item>): z.ZodType<readonly Item[]> {
  return z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(item));
}

/** One of a few words, in any letter case. */
export function keyword<const Words extends readonly [string, ...string[]]>(words: Words): z.ZodType<Words[number]> {
  const error = ({ input }: { input: unknown }): string =>
    `expected one of ${words.join(', ')}.${suggestion(String(input), words)}`;
  return z.preprocess(
    (value) => (typeof value === 'string' ? value.trim().toLowerCase() : value),
    z.enum(words, { error }),
  );
}

/** An object that answers a misspelt key with a suggestion. */
export function closedObject<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys' ? unknownKey(issue.keys[0] ?? '', Object.keys(shape)) : undefined,
  });
}

export function unknownKey(key: string, known: readonly string[]): string {
  return `"${key}" is not a known key.${suggestion(key, known) || ` The keys are ${known.join(', ')}.`}`;
}
