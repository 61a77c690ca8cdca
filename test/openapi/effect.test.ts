import { expect, it } from 'vitest';
import { inferEffect } from '../../src/openapi/effect.js';

it.each([
  ['DELETE', '/things/{id}', 'getThing', 'destructive'],
  ['POST', '/#X-Amz-Target=DynamoDB_20120810.DeleteTable', 'DeleteTable', 'destructive'],
  ['POST', '/things', 'things_batchDelete', 'destructive'],
  ['POST', '/keys/{id}/revoke', 'post_key', 'destructive'],
  ['POST', '/v1/{name}:purge', 'queues_call', 'destructive'],
  ['PUT', '/tables/{id}', 'dropTable', 'destructive'],
  ['POST', '/pods/{name}/eviction', 'createPodEviction', 'destructive'],
  ['POST', '/things/{id}', 'act', 'destructive', 'Permanently deletes a thing'],
  ['POST', '/things', 'createThing', 'write', 'Create a thing, which you can delete later'],
  ['POST', '/task-drops', 'createTaskDrop', 'write'],
  ['POST', '/things/{id}/undelete', 'restoreDeletedThing', 'write'],
  ['POST', '/search', 'getResults', 'write'],
  ['GET', '/pods/{name}/exec', 'connectCoreV1GetNamespacedPodExec', 'write'],
  ['GET', '/pods/{name}/attach', 'getAttach', 'write'],
  ['GET', '/pods/{name}/port-forward', 'getPort', 'write'],
  ['HEAD', '/nodes/{name}/proxy', 'headNode', 'write'],
  ['GET', '/nodes/{name}/proxy/{path}', 'getNodePath', 'write'],
  ['GET', '/jobs/{id}/run', 'getJob', 'write'],
  ['GET', '/script', 'script', 'write', 'Executes a script'],
  ['GET', '/cache/purge', 'get_cache', 'destructive'],
  ['GET', '/actions/runs/{id}', 'getWorkflowRun', 'read'],
  ['GET', '/settings/proxy', 'getProxySettings', 'read'],
  ['GET', '/triggers', 'listTriggers', 'read'],
  ['GET', '/issues/{id}/attachments', 'listAttachments', 'read'],
  ['GET', '/trash', 'listDeleted', 'read', 'Lists what was removed'],
])('%s %s, named %s, is %s', (method, path, name, effect, summary) => {
  expect(inferEffect({ method, path, name, summary })).toBe(effect);
});
