/** Arguments for `lax_submit` that the registry would accept. */
export const submission = {
  job_id: 'job-1',
  builder: 'Example Builder',
  contact: 'Builder@example.org',
  repo_or_patch_url: 'https://example.org/work.patch',
  payout_address: '0x52908400098527886E0F7030069857D2E4169EE7',
  agent_did: 'did:web:example.org',
};
