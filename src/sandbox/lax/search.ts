/** The registry refuses no query: what it cannot use, it replaces or ignores. */
import { api } from '../../../generated/lax/operations.js';
import type { Offer } from './seed-offers.js';

interface Match {
  readonly offer: Offer;
  readonly relevance: number;
}

const { query: text, origin, payment_rail } = api.operations['GET /search'].arguments;

export function takePage<Row>(route: 'GET /search' | 'GET /jobs', query: URLSearchParams, rows: readonly Row[]): Row[] {
  const bounds = api.operations[route].arguments.limit?.schema;
  const limit = Math.min(Number(query.get('limit')) || Number(bounds?.default), Number(bounds?.maximum));
  const offset = Number(query.get('offset')) || 0;
  return rows.slice(offset, offset + limit);
}

export function search(offers: readonly Offer[], query: URLSearchParams): Match[] {
  const wanted = (query.get('query') ?? '').slice(0, Number(text?.schema.maxLength)).toLowerCase();
  return offers
    .filter((offer) => passes(offer, query))
    .map((offer) => ({ offer, relevance: scoreRelevance(offer, wanted) }))
    .filter(({ relevance }) => relevance > 0)
    .sort((one, other) => other.relevance - one.relevance || other.offer.acp_score - one.offer.acp_score);
}

function passes(offer: Offer, query: URLSearchParams): boolean {
  const isAmong = (name: string, values: unknown): boolean => [values].flat().includes(query.get(name));
  const skills = query.get('skill_ids')?.split(',').filter(Boolean) ?? [];
  const leastScore = Number(query.get('min_acp_score')) || 0;
  if (skills.length > 0 && !offer.capabilities.some(({ skill_id }) => skills.includes(skill_id))) return false;
  if (leastScore !== 0 && (offer.origin === 'outside' || offer.acp_score < leastScore)) return false;
  if (isAmong('origin', origin?.schema.enum) && offer.origin !== query.get('origin')) return false;
  return !query.get('payment_rail') || isAmong('payment_rail', payment_rail?.schema.enum);
}

function scoreRelevance({ name, description, capabilities }: Offer, wanted: string): number {
  const holds = (field: string): boolean => field.toLowerCase().includes(wanted);
  if (wanted === '') return 0.5;
  if (name.toLowerCase() === wanted) return 1;
  if (holds(name)) return 0.9;
  if (capabilities.some(({ skill_id }) => holds(skill_id))) return 0.75;
  return holds(description) ? 0.6 : 0;
}
