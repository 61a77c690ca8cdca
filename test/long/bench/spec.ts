/** The spec that every contender serves: five operations on each kind of thing. */
export const KINDS = ['Order', 'Invoice', 'Customer', 'Product', 'Shipment', 'Review'];

const text = { type: 'string' };
const fields = {
  title: { ...text, minLength: 1, maxLength: 200 },
  status: { ...text, enum: ['open', 'closed'] },
  description: text,
  tags: { type: 'array', items: text },
  amount: { type: 'integer', minimum: 0 },
  owner: { type: 'object', properties: { name: text, url: text } },
};

const json = (schema: object) => ({ content: { 'application/json': { schema } } });
const reference = (name: string) => ({ $ref: `#/components/schemas/${name}` });

function pathsOf(kind: string) {
  const operation = (verb: string, result: object, more: object) => ({
    operationId: verb + kind,
    summary: `${verb} ${kind}`,
    responses: { 200: { description: 'Done', ...json(result) } },
    ...more,
  });
  const one = reference(kind);
  const parameters = [{ name: 'id', in: 'path', required: true, schema: text }];
  const requestBody = { required: true, ...json(reference(`New${kind}`)) };
  const filters = [
    { name: 'limit', in: 'query', schema: { type: 'integer', minimum: 1 } },
    { name: 'status', in: 'query', schema: fields.status },
  ];
  const list = { type: 'object', properties: { items: { type: 'array', items: one } } };
  const path = `/${kind.toLowerCase()}s`;
  return {
    [path]: { get: operation('list', list, { parameters: filters }), post: operation('create', one, { requestBody }) },
    [`${path}/{id}`]: {
      get: operation('get', one, { parameters }),
      put: operation('update', one, { parameters, requestBody }),
      delete: operation('delete', one, { parameters }),
    },
  };
}

export function specOf(url: string, times = 1) {
  const kinds = Array.from({ length: times }, (_, copy) => KINDS.map((kind) => kind + (copy || ''))).flat();
  const schemas = kinds.flatMap((kind) => [
    [kind, { type: 'object', required: ['id'], properties: { id: text, ...fields, created_at: text, last: text } }],
    [`New${kind}`, { type: 'object', required: ['title'], properties: fields }],
  ]);
  return JSON.stringify({
    openapi: '3.0.3',
    info: { title: 'Shop', version: '1' },
    servers: [{ url }],
    paths: Object.assign({}, ...kinds.map(pathsOf)),
    components: { schemas: Object.fromEntries(schemas) },
  });
}
