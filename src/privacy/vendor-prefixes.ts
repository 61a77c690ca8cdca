/** Keys that are a vendor's prefix and a random body, and that secretlint's recommended rules do not know. */
import { looksRandom } from './secret-values.js';
import { matchSpans, NO_SPANS, type Span } from './spans.js';

/** Each ends in a separator. Keys that are meant to be published, such as `pk_` and `phc_`, are not here. */
const SEPARATED = [
  '[a-z]{2,10}_(?:[aops]at|tkn|pw|sk|oauth|secret)_|(?:sk|secret)_', // Docker, PlanetScale, Supabase and many others
  'gl(?:cbt|ffct|ft|imt|agent|oas|soat|rtr|wt)-|gl(?:c|sa)_|BBDC-', // GitLab, Grafana, Bitbucket
  String.raw`hv[sbr]\.|atlasv1\.|dp\.(?:pt|st|ct|sa|scim|audit)\.|ops_|SWMKEY-1-|sha256~`, // Vault, Terraform, Doppler, 1Password, Swarm, OpenShift
  'HRKU-|fo1_|fm(?:1[ar]|2)_|nf[pcoub]_|sbp_|pul-|pnu_|dnkey-|tskey-|tk-us-|ico-|cf(?:at|ut|k)_', // Hosting and infrastructure
  String.raw`NR(?:AK|AA|II|IQ|RA)-|sntry[su]_|dt0[cs]\d\d\.|ph[xsar]_|sq[apu]_|sgp_`, // Monitoring and code analysis
  'xai-|pplx-|tvly-|gsk_|r8_|nvapi-|api_org_|llx-|tgp_v1_', // Models
  'PMA[KT]-|ntn_|figd_|rdme_|fio-u-|p8e-|CFPAT-|x(?:key|smtp)sib-|rubygems_|CLOJARS_', // Tools and registries
  'sq0(?:atp|csp)-|(?:shippo|duffel)_(?:live|test)_|[sr]k_prod_|FLWSECK(?:_TEST)?-', // Commerce
].join('|');
/** JFrog, Bedrock, EasyPost, Meta, Square, Grafana, GitLab, Atlassian, Google, Airtable, and Azure's two marks. */
const JOINED =
  String.raw`AKCp|cmVmdGtu|ABSK|EZ[AT]K|EAA[A-Z](?=[\w-]{56})|eyJrIjoi|GR1348941|AT[AC]TT3|ATBB|IGQVJ|1//0|pat[a-zA-Z\d]{14}\.|` +
  String.raw`[\w~.]{3}\dQ~|(?=[\w+/]{52}JQQJ9)`;

const HINT = new RegExp(String.raw`[-_.~](?=[\w+/-]{20}|\w{3,24}\.)(?<=\b(?:${SEPARATED}))`);
const JOINED_HINT = /AKCp|cmVm|ABSK|EZ[AT]K|EAA|ATBB|IGQV|eyJr|GR13|TT3|1\/\/0|\.[\da-f]{64}|Q~|JQQJ/;
const KEY = new RegExp(
  String.raw`(?<![\w+-]|[a-zA-Z\d+/]{24}/)(?:(?:[a-zA-Z\d]{14}\.(?=atlas))?(?:${SEPARATED})(?=[\w+/.-]{20})|(?:${JOINED})(?=[\w+/~.-]{20}))` +
    String.raw`[\w+/~-]{1,2000}(?:\.[\w+/~-]{8,2000}){0,3}={0,2}`,
  'g',
);
/** Telegram's and Discord's bots, Mailchimp, Mailgun, Dropbox and Salesforce, which have a form and no fixed prefix. */
const FORMED =
  /(?<![\w-])(?:\d{8,10}:AA[\w-]{33}|[MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,40}|[\da-f]{32}-us\d\d?|key-[\da-f]{32}|sl\.[\w.-]{130,2000}|00D\w{12,15}![\w.]{60,200})(?![\w-])/g;
const FORMED_HINT = /[:.!-](?<=\d:(?=AA)|\.[\w-]{6}\.(?=[\w-]{27})|[\da-f]-(?=us\d)|key-|\bsl\.|\w!(?=[\w.]{60}))/;
const ANY_HINT = new RegExp([HINT, JOINED_HINT, FORMED_HINT].map(({ source }) => source).join('|'));
/** Every random body has letters and digits or capitals mixed somewhere, which most links and names have not. */
const MIXED = /\d[a-zA-Z]{1,12}\d|[A-Z][a-z]?[A-Z][a-z]/;
/** The body of a key mixes letters and digits, where a name or a path that starts alike has words. */
const TAIL = 24;

export function findPrefixedKeys(text: string): readonly Span[] {
  if (text.length < TAIL || !MIXED.test(text) || !ANY_HINT.test(text)) return NO_SPANS;
  const isRandom = (key: string): boolean => looksRandom(key) || looksRandom(key.slice(-TAIL));
  return [KEY, FORMED].flatMap((pattern) => matchSpans(text, pattern, isRandom));
}
