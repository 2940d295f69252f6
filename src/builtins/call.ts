import { requireOperation } from "../app/commands.ts";
import { ValidationError } from "../base/errors.ts";
import { builtin, word } from "./builtin.ts";

const call = builtin({
  name: "call",
  summary: "Run an operation by its id",
  description: "It takes the same arguments and flags as the operation's own command.",
  inputs: { operation: word('An operationId, or "GET /path"') },
  overMcp: true,
  forward: requireOperation,
  run({ session }) {
    throw new ValidationError({
      message: "The operation must come straight after `call`.",
      hint: `${session.app.bin} call --help`,
    });
  },
});

export const commands = [call];
