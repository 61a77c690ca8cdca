import { describe, expect, it } from 'vitest';
import { createSearch } from '../../../src/overlays/discovery/search.js';

function operation(name: string, route: string, summary?: string, args: object = {}, more: object = {}) {
  const [method, path] = route.split(' ');
  const entries = Object.entries(args).map(([key, schema]) => [key, { in: 'body', required: false, schema }]);
  return { name, method, path, summary, parameters: [], arguments: Object.fromEntries(entries), ...more };
}

const search = createSearch([
  operation('listTickets', 'GET /tickets', 'List tickets'),
  operation('getTicket', 'GET /tickets/{id}', 'Get a ticket'),
  operation('createTicket', 'POST /tickets', 'Create a ticket'),
  operation('editTicket', 'PATCH /tickets/{id}', 'Edit a ticket', { state: { enum: ['open', 'closed'] } }),
  operation('deleteTicketNote', 'DELETE /tickets/{id}/notes/{note}', "Delete a ticket's note"),
  operation('deleteTicket', 'DELETE /tickets/{id}', 'Delete a ticket'),
  operation('createPull', 'POST /pulls', 'Create a pull request'),
  operation('listUsers', 'GET /users', 'List users'),
  operation('getUser', 'GET /users/{id}', 'Get a user'),
  operation('getCurrent', 'GET /user', 'Get the authenticated user'),
  operation('lampAction', 'POST /lamps/{id}/actions', 'Act on a lamp', { type: { enum: ['dim', 'blink'] } }),
  operation('createLamp', 'POST /lamps', 'Create a lamp'),
  operation('editLamp', 'PUT /lamps/{id}', 'Update a lamp', { data: { properties: { colour: { type: 'string' } } } }),
  operation('getMeter', 'GET /meter', 'Read the meter', {}, { resultFields: ['kilowatt_hours'] }),
  operation('pins_add', 'POST /pins.add'),
  operation('pins_remove', 'POST /pins.remove'),
  operation('oldHooks', 'GET /v1/webhooks', 'List webhooks', {}, { deprecated: true }),
  operation('newHooks', 'GET /v2/webhooks', 'List webhooks'),
  operation('getConfig', 'GET /configmaps/{name}'),
  operation('constructor', 'GET /builders', 'Übersicht der Bauträger'),
]);
const names = (query: string) => search(query).map((match) => match.operation.name);

describe('the best match', () => {
  it.each([
    ['the plural', 'show tickets', 'listTickets'],
    ['the singular', 'show a ticket', 'getTicket'],
    ['the narrowest subject', 'remove a ticket', 'deleteTicket'],
    ['a phrase', 'get rid of a ticket', 'deleteTicket'],
    ['a synonym', 'report a bug', 'createTicket'],
    ['an abbreviation', 'create PR', 'createPull'],
    ['the first person', 'Who am I?', 'getCurrent'],
    ['a polite opening', 'I would like to close a ticket', 'editTicket'],
    ['an enum value', 'blink a lamp', 'lampAction'],
    ['a nested argument', 'change the colour', 'editLamp'],
    ['a field of the result', 'how many kilowatt hours', 'getMeter'],
    ['the verb of an operation that is a POST', 'unpin a message', 'pins_remove'],
    ['part of a word, and what is not deprecated', 'list hooks', 'newHooks'],
    ['two words written as one', 'read a config map', 'getConfig'],
    ['its exact name', ' deleteTicketNote ', 'deleteTicketNote'],
    ['words that are not English', 'BAUTRÄGER', 'constructor'],
  ])('goes by %s', (_, query, wanted) => {
    expect(names(query)[0]).toBe(wanted);
  });
});

it.each(['zebra', 'the of a', '???', '__proto__', ' '])('finds nothing for %j', (query) => {
  expect(names(query)).toEqual([]);
});
