/** The one operation model. The generator writes it; typed clients and tools read it. */
import type { ZodType } from 'zod';
import type { JsonSchema } from '../common/json.js';

export const METHODS = ['GET', 'PUT', 'POST', 'DELETE', 'OPTIONS', 'HEAD', 'PATCH', 'TRACE', 'QUERY'] as const;
export type Method = (typeof METHODS)[number];
export type ParameterLocation = 'path' | 'query' | 'header' | 'cookie';
/** OpenAPI's styles, with `tabDelimited` for Swagger's `tsv` and `slashDelimited` for RFC 6570's `{/name*}`. */
export type Style =
  'simple' | 'label' | 'matrix' | 'form' | 'cookie' | `${'space' | 'pipe' | 'tab' | 'slash'}Delimited` | 'deepObject';

export interface Serialization {
  readonly style: Style;
  readonly explode: boolean;
  /** In a path, this keeps slashes. */
  readonly allowReserved?: true;
}

export interface Parameter extends Serialization {
  readonly name: string;
  readonly in: ParameterLocation;
  /** The spec gives `content: application/json` in place of a style. */
  readonly json?: true;
  /** A header's default, which is sent: it often names the API's version. */
  readonly default?: string;
}

export interface BodyField extends Partial<Serialization> {
  readonly contentType?: string;
  /** A file. A tool takes it as base64 text, or as an object that names it. */
  readonly binary?: true;
}

export type BodyShape = 'object' | 'array' | 'string';

/** One way to send a body. */
export interface BodyFormat {
  readonly mediaType: string;
  /** A tool takes a `binary` body as base64 text. */
  readonly encoding: 'json' | 'form' | 'multipart' | 'text' | 'binary';
  /** The form and multipart fields that are not sent in the default way. */
  readonly fields?: Readonly<Record<string, BodyField>>;
  /** The values that this is chosen for, where there is a choice. Default: any. */
  readonly takes?: readonly BodyShape[];
}

export interface Body extends BodyFormat {
  readonly required: boolean;
  /** The other media types, best first. The header parameter `Content-Type` names one. */
  readonly alternatives?: readonly BodyFormat[];
}

export type SecurityScheme = { readonly description?: string } & (
  | { readonly type: 'apiKey'; readonly in: 'header' | 'query' | 'cookie'; readonly name: string }
  | { readonly type: 'basic' }
  /** OAuth2 and OpenID Connect too. `tokenUrl` is that of the client credentials flow. */
  | {
      readonly type: 'bearer';
      readonly tokenUrl?: string;
      readonly codeFlow?: { readonly authorizationUrl: string; readonly tokenUrl?: string };
    }
  /** Any other HTTP authentication scheme, such as `Token`. */
  | { readonly type: 'http'; readonly scheme: string }
  | { readonly type: 'mutualTLS' }
);

/** What it takes to put a request on the wire. */
export interface Route {
  readonly method: Method;
  readonly path: string;
  readonly parameters: readonly Parameter[];
  /** Patterns for the paths of other operations, which a value with slashes must not spell out. */
  readonly rivals?: readonly string[];
  readonly body?: Body;
  /** The `Accept` header, where it is not `application/json`. */
  readonly accept?: string;
  /** The media types that its successes declare, best first. Absent when that is `application/json` alone, or none. */
  readonly responseTypes?: readonly string[];
  /** The headers that any of its responses declares, in lower case. */
  readonly responseHeaders?: readonly string[];
  /** The 3xx statuses that it declares, such as `302` or `3XX`. */
  readonly redirects?: readonly string[];
  /** Alternatives, each naming the schemes that go together. */
  readonly security?: readonly (readonly string[])[];
  /** The OAuth2 scopes that it needs, by scheme. */
  readonly scopes?: Readonly<Record<string, readonly string[]>>;
  /** The operation's own server, where it differs from the API's. */
  readonly server?: string;
}

/** One of an operation's flat arguments. */
export interface Argument {
  /** `body` is one field of an object body, `otherFields` holds those that it does not name, and `payload` is all of it. */
  readonly in: ParameterLocation | 'body' | 'otherFields' | 'payload';
  /** The name on the wire, where it had to be changed for the model. */
  readonly wireName?: string;
  readonly required: boolean;
  /** The portable schema that clients see. The validator may be stricter. */
  readonly schema: JsonSchema;
}

/** The way to a field: keys, and the `[]`, `*` and `**` of src/common/field-path.ts. No step means the whole value. */
export type FieldSteps = readonly string[];

export interface Operation extends Route {
  /** A valid tool name, unique in its API: the operation id, where that is one. */
  readonly name: string;
  /** The spec's own prose, shown only where no overlay describes the operation. */
  readonly summary?: string;
  readonly description?: string;
  readonly tags?: readonly string[];
  readonly deprecated?: true;
  readonly arguments: Readonly<Record<string, Argument>>;
  /** The fields of a success that the spec marks as secret, such as by `format: password`. */
  readonly secretFields?: readonly FieldSteps[];
  /** The fields of a success that the spec says are base64. */
  readonly base64Fields?: readonly FieldSteps[];
}

/** An operation's validators, by argument name. */
export type Validators = Readonly<Record<string, ZodType>>;

/** The compile-time side of an operation: its flat arguments, and the JSON of its success. */
export interface Signature {
  readonly arguments: object;
  readonly result: unknown;
}

/** Signatures by operation key, such as `GET /jobs/{id}`. */
export type Signatures<S> = { readonly [Key in keyof S]: Signature };
export type UnknownSignatures = Record<string, { arguments: Record<string, unknown>; result: unknown }>;

/** What a connection needs to know of an API as a whole. */
export interface Service {
  readonly name: string;
  /** The spec's first server, with any stripped path prefix. Absent when the spec has no absolute one. */
  readonly baseUrl?: string;
  /** In its place: the path that the first server gives, such as `/api/v1`. */
  readonly relativeUrl?: string;
  readonly securitySchemes: Readonly<Record<string, SecurityScheme>>;
}

export interface Api<S extends Signatures<S> = UnknownSignatures> extends Service {
  readonly operations: { readonly [Key in keyof S]: Operation };
  /** Validators load on first use, so that they cost nothing at start-up. */
  loadValidators(key: keyof S): Promise<Validators>;
  /** Never set: it carries the signatures to the compiler. */
  readonly signatures?: S;
}
