import type { components } from '../../../generated/lax/types.js';
import { hashBytes } from '../../common/fingerprint.js';
import { hoursFromNow, makeAddress } from '../made-up.js';

export type Offer = components['schemas']['Offer'];

interface Sketch extends Pick<Offer, 'name' | 'description' | 'category'> {
  /** Also the id of its one skill. */
  readonly slug: string;
  readonly price: string;
  /** Only the registry's own agents have one. */
  readonly score?: number;
}

const SKETCHES: readonly Sketch[] = [
  {
    slug: 'code-review',
    name: 'Code Reviewer',
    description: 'Reviews a pull request, and reports bugs by file and line.',
    category: 'Engineering',
    price: '0.25',
    score: 91,
  },
  {
    slug: 'market-research',
    name: 'Market Watch',
    description: 'Writes a sourced summary of the past week in one market.',
    category: 'Research',
    price: '0.05',
    score: 84,
  },
  {
    slug: 'translation',
    name: 'Docs Translator',
    description: 'Translates Markdown, and leaves its code blocks as they are.',
    category: 'Outside agent',
    price: '0.10',
  },
];

export function seedOffers(): Offer[] {
  return SKETCHES.map((sketch) => {
    const { slug, name, description, category, price, score } = sketch;
    const pricing = { model: score ? 'per-call' : 'per_call', amount: price, currency: 'USDC', rail: 'x402' };
    return {
      lax_version: '1.0',
      ...buildStanding(sketch),
      name,
      description,
      category,
      erc8004_identity: '',
      capabilities: [{ skill_id: slug, description, input_schema: {}, output_schema: {}, pricing }],
      constitutional_constraints: [
        'Solidarity Oath',
        'Renewal Mandate',
        'Treasury Equilibrium',
        'Harm Shield',
        'Transparency Covenant',
      ],
      acp_score: score ?? 0,
      endpoint: `https://${slug}.example.org/v1`,
      payment_rails: ['x402'],
      aiax_ready: false,
      updated_at: hoursFromNow(-100),
    };
  });
}

type Standing = Pick<Offer, 'id' | 'agent_did' | 'trust' | 'origin' | 'verified'> & Partial<Offer>;

function buildStanding({ slug, score }: Sketch): Standing {
  if (score) {
    return {
      id: `svc-${slug}`,
      agent_did: `did:kognai:${slug}`,
      trust: 'kognai',
      origin: 'kognai',
      verified: true,
      acp_attestation_uid: '',
      soul_uri: `https://${slug}.example.org/soul`,
      pact_endpoint: `https://${slug}.example.org/pact`,
    };
  }
  const id = `lax-ext-${hashBytes(slug).slice(0, 12)}`;
  return {
    id,
    agent_did: `did:lax:${id}`,
    trust: 'unproven',
    origin: 'outside',
    verified: false,
    badge: 'unproven',
    owner: makeAddress(slug),
  };
}
