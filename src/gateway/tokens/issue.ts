/** Issues and revokes tokens. */

import { ConfigError, ValidationError } from "../../base/errors.ts";
import type { Notice } from "../../model/notice.ts";
import type { OpenGateway } from "../open.ts";
import { checkRules } from "../policy/check-rules.ts";
import type { RuleTexts } from "../policy/rules.ts";
import { parseDuration } from "../settings.ts";
import { readExpiry, signToken } from "./jwt.ts";

/** Node.js accepts 16 KiB of headers, and many proxies accept half of that. */
const MAX_TOKEN_LENGTH = 7000;

const signerOf = ({ session, state }: OpenGateway) => ({ key: state.key, app: session.app.name });

export async function issueToken(
  gateway: OpenGateway,
  { subject, ttl, ...rules }: RuleTexts & { subject: string; ttl: string },
): Promise<{ issued: object; notices: Notice[] }> {
  const lifetime = parseDuration(ttl, "ttl");
  const notices = await checkRules(gateway.session, rules);
  const issued = await signToken(signerOf(gateway), subject, rules, lifetime);
  if (issued.token.length <= MAX_TOKEN_LENGTH) return { issued, notices };
  throw new ValidationError({ message: "The token would be too long for a header.", hint: "Use fewer rules, with *." });
}

export async function revokeToken(gateway: OpenGateway, id: string): Promise<object> {
  const { session, state, skippedRedis } = gateway;
  const expires = readExpiry(signerOf(gateway), id);
  if (expires === undefined) {
    throw new ValidationError({
      subtype: "unknown_token",
      message: `That is not the id of a token that was issued here for ${session.app.name}.`,
      hint: "Give the id that `reins gateway token` printed, or the audit log's token_id, with the same --redis.",
    });
  }
  await state.revoke(id, expires);
  if (!skippedRedis?.sharesKey) return { revoked: id };
  throw new ConfigError({
    subtype: "redis_required",
    message: `The token is revoked only on this machine. Replicas that use Redis at ${skippedRedis.address} still accept it.`,
    hint: `Run this again with --redis URL. If no replica uses that Redis any more, remove ${skippedRedis.file}.`,
  });
}
