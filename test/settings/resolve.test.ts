import { homedir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { policySettings } from '../../src/policy/settings.js';
import { parseFlags } from '../../src/settings/flags.js';
import { generalSettings } from '../../src/settings/general.js';
import { policyFileSource } from '../../src/settings/policy-file.js';
import { resolveSettings } from '../../src/settings/resolve.js';
import { environmentSource, settingsIn } from '../../src/settings/sources.js';
import { onOrOff } from '../../src/settings/types.js';
import { scratchFolder } from '../support/scratch.js';

const allowPost = { description: 'Post', type: onOrOff, default: true, flag: '--no-post', env: ['SHOP_POST'] };
const tree = { top: { ...generalSettings, ...policySettings }, sections: new Map([['shop', { allowPost }]]) };

function resolve({ argv = [], env = {}, file = '{}' }) {
  const folder = scratchFolder({ 'policy.yaml': file });
  const flags = parseFlags(argv, settingsIn(tree)).source;
  return {
    folder,
    ...resolveSettings([flags, environmentSource(env), policyFileSource(join(folder, 'policy.yaml'), tree)]),
  };
}

describe('precedence', () => {
  const file = 'quiet: true\nshop:\n  allowPost: false';
  it.each([
    [{}, true, 'default'],
    [{ file }, false, 'policy.yaml:3'],
    [{ file, env: { SHOP_POST: ' ' } }, false, 'policy.yaml:3'],
    [{ file, env: { SHOP_POST: 'Yes' } }, true, 'SHOP_POST'],
    [{ file, env: { SHOP_POST: '1' }, argv: ['--no-post'] }, false, '--no-post'],
  ])('%j', (sources, value, origin) => {
    const settings = resolve(sources);
    expect([settings.get(allowPost), settings.describeOrigin(allowPost)]).toEqual([value, origin]);
  });
});

describe('flags', () => {
  it('splits a list at commas outside braces', () => {
    expect(resolve({ argv: ['--tools', 'a, b_{c,d}'] }).get(generalSettings.tools)).toEqual(['a', 'b_{c,d}']);
  });

  it.each([
    [['--readonly'], 'Did you mean "--read-only"?'],
    [['--read-only=false'], 'takes no value'],
    [['--tools'], 'needs a value'],
    [['--tools', '--read-only'], 'needs a value'],
    [['--tools', ''], '--tools:'],
    [['--tools=a', '--tools=b'], 'given twice'],
    [['--timeout-ms', 'soon'], '--timeout-ms:'],
    [['--timeout-ms', '0'], '--timeout-ms:'],
  ])('refuses %j', (argv, message) => {
    expect(() => resolve({ argv })).toThrow(message);
  });
});

describe('the policy file', () => {
  const rules = [{ decision: 'deny', tools: ['shop_*'] }];
  const yaml = 'rules:\n  - decision: deny\n    tools: shop_*\n';
  it.each([
    ['YAML', yaml],
    ['JSON', JSON.stringify({ $schema: 'policy.schema.json', rules }, null, '\t')],
    ['a BOM and CRLF', `\uFEFF${yaml.replaceAll('\n', '\r\n')}`],
    ['CR alone, after a comment', `# Ours\n${yaml}`.replaceAll('\n', '\r')],
    ['UTF-16', Buffer.from(`\uFEFF${yaml}`, 'utf16le')],
    ['a capital', yaml.replace('deny', 'Deny')],
  ])('reads %s', (_, file) => {
    expect(resolve({ file }).get(policySettings.rules)).toEqual(rules);
  });

  it('takes slashes in a URL, a glob, a quoted text and a block as they are', () => {
    const file =
      'pin:\n  t:\n    a: https://x.example//y # // note\n    b: /*\n    c: "x // y"\n    d: |\n      // code\n';
    const pinned = { a: 'https://x.example//y', b: '/*', c: 'x // y', d: '// code\n' };
    expect(resolve({ file }).get(policySettings.pin)).toEqual({ t: pinned });
  });

  it('keeps an unquoted address and phone number as written', () => {
    const file = 'pin:\n  shop_pay:\n    to: 0x00ab\n    phone: +490123\n    count: 3';
    expect(resolve({ file }).get(policySettings.pin)).toEqual({
      shop_pay: { to: '0x00ab', phone: '+490123', count: 3 },
    });
  });

  it('takes paths from its own folder, or from home', () => {
    const settings = resolve({ file: 'auditLog: calls.jsonl\nstateDir: ~/state' });
    expect(settings.get(generalSettings.auditLog)).toBe(join(settings.folder, 'calls.jsonl'));
    expect(join(settings.get(generalSettings.stateDir))).toBe(join(homedir(), 'state'));
  });

  it.each([
    ['quiet: true\nreadonly: true', /policy\.yaml:2: "readonly" is not a known key\. Did you mean "readOnly"/],
    ['shop:\n  alowPost: false', /policy\.yaml:2: .*"allowPost"/],
    ['rules:\n  - decision: deny\n    tool: a', /policy\.yaml:3: .*Did you mean "tools"/],
    ['rules:\n  - tools: a\n    decision: denny', /policy\.yaml:3: .*Did you mean "deny"/],
    ['rules:\n  - decision: deny', /policy\.yaml:2: a rule needs/],
    ['readOnly: true\nreadOnly: false', /policy\.yaml:2: /],
    ['readOnly:', /policy\.yaml:1: "readOnly" has no value/],
    ['# Nothing else', /expected keys and values/],
    ['pin:\n  a:\n    to: $MY_CONTACT', /policy\.yaml:3: variables/],
    ['tools: *_list', /put quotes around a glob/],
    ['tools: !shop_buy', /put quotes around a glob/],
    ['// No writes\nreadOnly: true', /policy\.yaml:1: \/\/ does not begin a comment.*#/],
    ['{\n  "readOnly": true, // No writes\n  "quiet": true\n}', /policy\.yaml:2: \/\/ does not/],
    ['quiet: true\ntools: list_jobs //only this', /policy\.yaml:2: \/\/ does not/],
    ['quiet: true\n/* No writes */', /policy\.yaml:2: \/\* does not/],
    ['quiet: true\npin:\n', /policy\.yaml:2: "pin" has no value/],
    ['pin:\n  list_jobs:\nquiet: true', /policy\.yaml:2: "list_jobs" has no value/],
    ['```yaml\nquiet: true\n```', /policy\.yaml:1: .*Markdown fence/],
    ['quiet:\u00a0true\nreadOnly: true', /policy\.yaml:1: .*no-break space/],
    ['- readOnly', /expected keys and values/],
  ])('refuses %j', (file, message) => {
    expect(() => resolve({ file })).toThrow(message);
  });

  it('reads a long file of JSON, in which every text has quotes', () => {
    const tools = Array.from({ length: 30_000 }, (_, at) => `tool_${at}`);
    expect(resolve({ file: JSON.stringify({ tools }) }).get(generalSettings.tools)).toEqual(tools);
  });
});
