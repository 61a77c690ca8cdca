/** The everyday words for what APIs do and hold. Nothing here belongs to one API. */

export type Action = 'read' | 'create' | 'update' | 'delete';
type Verbs = readonly (readonly [Action, readonly string[]])[];

const split = (text: string): string[] => text.trim().split(/\s+/);

export const FILLER: ReadonlySet<string> = new Set(
  split(`a about across an and another any are as at be been by can could did do does each every everything for from had
    has have here if in into is it its just many much need of on one onto or our out please should so some someone
    something that the their them then there these they this those to up us want was we were will with would you your`),
);

export const FIRST_PERSON: ReadonlySet<string> = new Set(split('i me my mine'));

/** Verbs that say only which of the four actions is meant. The method says as much, so they need not match. */
export const PLAIN_VERBS: Verbs = [
  [
    'read',
    split('get list show see view read fetch retrieve describe display return tell what which who when where how'),
  ],
  ['create', split('create add new make post put give')],
  ['update', split('update edit change modify patch set alter adjust fix')],
  ['delete', split('delete remove erase destroy drop')],
];

/** Verbs with a meaning of their own, and what they come to where an API has no operation of that name. */
export const OTHER_VERBS: Verbs = [
  ['read', split('find search lookup check count download inspect browse query compare export is are does did')],
  [
    'create',
    split(`open start launch send submit write leave invite upload register publish attach trigger run reply comment
    report generate provision schedule book place issue share copy duplicate clone pay store save grant take file`),
  ],
  [
    'update',
    split(`rename close reopen mark move archive unarchive assign unassign reassign enable disable activate deactivate
    suspend resume complete finish resolve scale resize replace reset hide increase decrease reschedule switch turn restore recover approve reject promote`),
  ],
  ['delete', split('cancel kill kick revoke clear purge discard detach terminate end dismiss wipe')],
];

/** Several words with one meaning. */
export const PHRASES: readonly (readonly [RegExp, string])[] = [
  [/^(i (would |d )?(like|want|need) to|how (do|can) i|how to) /, ''],
  [/\bcall(ed)? off\b/, 'cancel'],
  [/\b(bring|get|put) back\b/, 'restore'],
  [/\bmoney back\b/, 'refund'],
  [/\bsign(ed)? up\b/, 'register'],
  [/\bopt(ed)? out\b/, 'unsubscribe'],
  [/\bto do\b(?= to| in| list|$)/, 'todo'],
  [/\bwho ?am ?i\b/, 'get myself'],
  [/\b(get rid of|tear down|throw away|take down)\b/, 'delete'],
  [/^(?:take|throw|kick)\b(.*?) (?:off|out)\b/, 'remove$1'],
  [/^(stop|quit) (?=\w+ing\b)/, 'remove '],
  [/\b(set|spin|stand) up\b/, 'create'],
  [/\b(?:turn|switch) on\b/, 'enable'],
  [/\b(?:turn|switch) off\b/, 'disable'],
  [/\b(shut|power) (down|off)\b/, 'shutdown'],
  [/\b(look|search) for\b/, 'search'],
  [/\blook up\b/, 'find'],
  [/\bclean up\b/, 'prune'],
  [/\bback up\b/, 'create backup'],
  [/\b(roll|go) back\b/, 'rollback'],
  [/\b(log|sign) (in|on)\b/, 'login'],
  [/^(?:log|sign)\b(.*?) (?:out|off)\b/, 'logout$1'],
  [/\bhow many\b/, 'how count'],
  [/\bhow (big|large)\b/, 'how size'],
  [/\b(for good|forever)\b/, 'permanently'],
  [/\bwho(?: is| are)? (in|on)\b/, 'who members'],
  [/\bwhat(?: is)? (in|on|inside)\b/, 'what contents'],
  [/\bprs\b/, 'pull requests'],
  [/\bpr\b/, 'pull request'],
  [/\bdata ?cent(er|re)/, 'region'],
  [/\bapi key/, 'token'],
];

/** The words of a line may stand for one another. Those before a colon may stand for those after it, and not back. */
export const SYNONYMS: readonly string[] = `
  myself: me whoami self identity authenticated current profile account user
  i my mine: me my authenticated current own
  person people everyone everybody anyone colleague teammate coworker employee staff: user member collaborator
  user account member
  member membership participant collaborator
  customer client buyer contact
  organization org company enterprise workspace tenant
  team group
  access: permission collaborator role member share grant
  share: collaborator permission link invite
  repository repo
  bug problem: issue ticket
  issue ticket case incident
  task todo job
  comment note reply
  message chat dm sms
  channel conversation room
  thread topic discussion conversation
  tag label
  file document attachment asset
  folder directory
  contents: items children entries
  image picture photo avatar icon logo thumbnail
  song track music
  video movie clip
  link url permalink
  site website
  server machine vm instance host node
  database db
  application app
  config configuration settings preferences options
  environment env
  variable var
  certificate cert ssl tls https
  kubernetes k8s
  2fa mfa tfa otp
  password credential auth
  token key credential
  webhook hook callback
  notification alert
  subscribe watch follow subscription
  like favorite favourite star save bookmark
  history: log version revision event activity
  version revision
  log output
  statistics stats metrics usage analytics
  status state health
  alive healthy online: ping health status presence uptime
  details info information inspect
  recent latest newest last lately
  old older earlier previous
  popular top trending
  similar related
  email mail
  bill invoice billing
  payment charge transaction pay
  money owe funds: balance payment amount
  cost price pricing fee
  discount coupon promotion voucher
  chargeback dispute
  order purchase
  product item
  meeting appointment event booking
  deadline due
  region location zone
  trash bin deleted
  done finish complete resolve close
  find search lookup query filter
  start launch begin run trigger execute exec
  stop halt pause shutdown kill terminate
  cancel abort end stop
  restart reboot
  resume continue unpause
  copy duplicate clone
  move transfer migrate
  restore undelete recover revert rollback undo
  enable activate
  disable deactivate suspend
  ban block suspend
  mute silence snooze
  clear purge flush prune empty
  resize scale bigger smaller larger grow shrink
  attach connect link
  detach disconnect unlink
  upload import attach
  download export
  approve accept confirm review
  reject decline deny
  verify validate check
  login authenticate auth signin
  logout: signout session revoke
  send post deliver
  invite invitation
  rename: name title
  assign assignee assignment
  close reopen: state status
  skip next
  who: user member participant people
  attend attendee participant guest visitor
  speaker presenter panelist host
  admin administrator: role permission owner
  role permission privilege scope
  author creator owner
  business: merchant company organization account
  shop store branch office: location merchant site
  seller vendor supplier merchant
  sale sell sold: order payment product catalog
  stock inventory quantity
  cart basket checkout
  shipment shipping delivery parcel package fulfillment
  wage salary pay raise compensation
  refund reimburse: refund credit reversal
  spend spent expense: cost transaction usage
  plan subscription tier
  quota limit allowance
  lead prospect subscriber recipient: contact member
  newsletter campaign mailing
  feed timeline stream
  post article entry: post article entry message
  repost reshare: share forward
  rating review feedback score vote
  survey poll questionnaire form
  answer response reply submission result
  calendar agenda schedule
  free available availability
  slot: availability time
  subtitle caption transcript: subtitle caption transcript text track
  album collection gallery playlist showcase
  category genre
  board project
  column list section
  item card record row entry
  field attribute property
  phone telephone mobile number
  handle nickname: username login
  bio: profile description
  language locale
  error failure exception
  pipeline build workflow ci
  flag toggle feature
  secret credential
  rule policy
  blacklist blocklist denylist: block suppression deny
  whitelist allowlist
  public private hide: visibility privacy public private hidden
  report summary overview: report summary statistics
  count total number
  views: statistics metrics analytics
  register signup enroll registrant registration
  join: member add
  leave quit exit: leave remove
  follower fan subscriber
  sort order reorder: sort order position
  sync refresh reload
  renew rotate regenerate refresh reset
  retry rerun resend redeliver
  use redeem apply
  preview render
  convert transform translate
  merge combine`
  .trim()
  .split('\n');

/** Words of a title or a path that do not tell one operation's subject from another's. */
export const TITLE_FILLER: readonly string[] =
  split(`get list show read fetch retrieve return create add new update edit
  modify set delete remove all specified given single specific existing information`);
