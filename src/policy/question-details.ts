/** A question in parts, for the console. Its text is as safe to show as the question's own. */
import { clip, takeFirstSentence } from '../common/text.js';
import type { Cost } from '../tools/tool.js';
import { type CallFacts, formatLead, formatRequest, spellOut } from './question.js';
import { compareBody, type Diff } from './question-diff.js';

/** What a list needs, and so is read often. */
export interface QuestionOutline {
  readonly headline: string;
  readonly cost?: Cost;
}

export interface QuestionDetails extends Diff {
  readonly caller?: string;
  /** As the client names itself. */
  readonly client?: string;
  readonly target: string;
  readonly effect: string;
  readonly rule?: string;
  /** What will happen, in plain words. */
  readonly lines: readonly string[];
  readonly request: string;
}

export interface QuestionParts extends CallFacts, Pick<QuestionDetails, 'client' | 'effect' | 'rule'> {
  /** The tool's description, which stands in where the tool has no words for this call. */
  readonly description: string;
  readonly cost?: Cost;
  /** What the write replaces, masked and in the form of its body. */
  readonly before?: unknown;
  /** For a PUT, the fields that the spec names for its body. */
  readonly replaced?: readonly string[];
}

const LONGEST_HEADLINE = 200;
const LONGEST_NAME = 60;

export function detailQuestion(parts: QuestionParts): { outline: QuestionOutline; details: QuestionDetails } {
  const { caller, client, target, effect, rule, description, cost, before, values, summary, background } = parts;
  const sentence = takeFirstSentence(description);
  const [first = clip(sentence, LONGEST_HEADLINE), ...rest] = summary ?? [];
  const lines = formatLead([first, ...(parts.identity ?? []), ...(background ?? []), ...rest]);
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
      ...compareBody(before, values.Body, parts.replaced),
    },
  };
}
