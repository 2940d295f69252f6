/** The types of `ctx.call`, which follow the app's document once `reins types` has described it. */

/**
 * The operations of the app's document, by id and by `METHOD /path`. It is empty until the file that `reins types`
 * writes adds to it.
 */
// biome-ignore lint/suspicious/noEmptyInterface: only an interface can be added to from another file
export interface Operations {}

type Part<Id extends keyof Operations, Key extends string> = Operations[Id] extends { [K in Key]?: unknown }
  ? Operations[Id][Key]
  : never;

type BodyArgument<Id extends keyof Operations> = Operations[Id] extends { body: unknown }
  ? [body: Part<Id, "body">]
  : [body?: Part<Id, "body">];

/** What follows an operation's id. The parameters may be left out if none is required and neither is a body. */
export type TypedCallInputs<Id extends keyof Operations> = Operations[Id] extends
  | { params: unknown }
  | { body: unknown }
  ? [params: NonNullable<Part<Id, "params">>, ...BodyArgument<Id>]
  : [params?: Part<Id, "params">, ...BodyArgument<Id>];

export type CallReply<Id extends keyof Operations> = Part<Id, "reply">;
