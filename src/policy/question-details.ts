/** A question in parts, for the console. Its text is as safe to show as the question's own. */
import { structuredPatch } from 'diff';
import { stringifyJson } from '../common/exact-json.js';
import { isObject } from '../common/json.js';
import { clip, takeFirstSentence } from '../common/text.js';
import type { Cost } from '../tools/tool.js';
import { type CallFacts, decodeText, formatLead, formatRequest, spellOut } from './question.js';

/** What a list needs, and so is read often. */
export interface QuestionOutline {
  readonly headline: string;
  readonly cost?: Cost;
}

export interface QuestionDetails {
  readonly caller?: string;
  /** As the client names itself. */
  readonly client?: string;
  readonly target: string;
  readonly effect: string;
  readonly rule?: string;
  /** What will happen, in plain words. */
  readonly lines: readonly string[];
  readonly request: string;
  readonly edits: readonly Edit[];
}

/** One changed field of the body, as the lines of a unified diff. */
interface Edit {
  readonly name: string;
  readonly lines: readonly string[];
}

export interface QuestionParts extends CallFacts, Pick<QuestionDetails, 'client' | 'effect' | 'rule'> {
  /** The tool's description, which stands in where the tool has no words for this call. */
  readonly description: string;
  readonly cost?: Cost;
  /** What the write replaces, masked and in the form of its body. */
  readonly before?: unknown;
}

const LONGEST_HEADLINE = 200;
const LONGEST_NAME = 60;
/** A diff takes time by the square of its changes. Past this many, the request itself is easier to read. */
const MOST_CHANGED_LINES = 1000;
const MOST_EDITS = 20;

export function detailQuestion(parts: QuestionParts): { outline: QuestionOutline; details: QuestionDetails } {
  const { caller, client, target, effect, rule, description, cost, before, values, summary, background } = parts;
  const sentence = takeFirstSentence(description);
  const [first = clip(sentence, LONGEST_HEADLINE), ...rest] = summary ?? [];
  const lines = formatLead([first, ...(background ?? []), ...rest]);
  const request = formatRequest(parts);
  // Calls of one tool share its description, so the list shows what tells them apart.
  const [headline = ''] = formatLead([...(summary ?? []), ...(background ?? []), parts.requestLine ?? sentence]);
  return {
    outline: { headline: clip(headline, LONGEST_HEADLINE), cost },
    details: {
      caller: caller && spellOut(caller),
      client: client && spellOut(clip(client, LONGEST_NAME)),
      target,
      effect,
      rule,
      lines,
      request: request.join('\n'),
      edits: listEdits('', before, values.Body).slice(0, MOST_EDITS),
    },
  };
}

/** Only what the body states is compared. Whether the upstream keeps the rest is not known here. */
function listEdits(path: string, before: unknown, after: unknown): Edit[] {
  if (before === undefined || after === undefined) return [];
  if (isObject(before) && isObject(after)) {
    const keys = Object.keys(after).filter((key) => Object.hasOwn(before, key));
    return keys.flatMap((key) => listEdits(path ? `${path}.${key}` : key, before[key], after[key]));
  }
  const patch = structuredPatch('', '', toText(before), toText(after), '', '', {
    context: 3,
    maxEditLength: MOST_CHANGED_LINES,
  });
  const lines = patch?.hunks.flatMap(({ newStart, lines }) => [
    `@ line ${newStart}`,
    ...lines.map((line) => `${line.charAt(0)} ${spellOut(line.slice(1))}`),
  ]);
  return lines?.length ? [{ name: spellOut(path || 'the body'), lines }] : [];
}

function toText(value: unknown): string {
  const text = typeof value === 'string' ? (decodeText(value) ?? value) : stringifyJson(value);
  return text.includes('\n') ? text : `${text}\n`;
}
