/** How an API marks success in a 2xx reply, as `x-reins-success` or `defineCli` declares it. */
export interface Success {
  /** The dotted path of the field that tells. */
  field: string;
  /** The value that it has when the call worked. */
  equals: unknown;
}
