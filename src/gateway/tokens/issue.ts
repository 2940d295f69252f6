/** Issuing and revoking tokens. */

import type { Session } from "../../app/types.ts";
import { ValidationError } from "../../base/errors.ts";
import { didYouMean } from "../../base/nearest.ts";
import { badFlag } from "../../input/problems.ts";
import type { OpenGateway } from "../open.ts";
import { isPathRule, namePattern, type RuleTexts } from "../policy/rules.ts";
import { parseDuration } from "../settings.ts";
import { expiryOf, issueToken } from "./jwt.ts";

/** Node.js takes 16 KiB of headers, and many proxies half of that. */
const MAX_TOKEN_LENGTH = 7000;

const signerOf = ({ session, state }: OpenGateway) => ({ key: state.key, app: session.app.name });

export async function issue(opened: OpenGateway, subject: string, rules: RuleTexts, ttl: string): Promise<object> {
  const lifetime = parseDuration(ttl, "ttl");
  await checkRules(opened.session, rules);
  const issued = await issueToken(signerOf(opened), subject, rules, lifetime);
  if (issued.token.length <= MAX_TOKEN_LENGTH) return issued;
  throw new ValidationError({ message: "The token would be too long for a header.", hint: "Use fewer rules, with *." });
}

/** A rule that matches nothing is a slip, and in a denial a dangerous one. */
async function checkRules(session: Session, rules: RuleTexts): Promise<void> {
  const { app } = session;
  const byPath = "A rule may also name a method and a path: 'GET /parcels/*'.";
  if (!app.document && !rules.allow.length)
    throw badFlag("allow", `is needed, because ${app.name} has no document that says which calls are reads.`, byPath);
  for (const flag of ["allow", "deny"] as const) {
    for (const rule of rules[flag].filter((one) => !isPathRule(one))) {
      const catalog = await session.catalog();
      const names = catalog?.commands().map(({ name }) => name) ?? [];
      const pattern = namePattern(rule);
      if (names.some((name) => pattern.test(name))) continue;
      const hint = `See the names with \`${app.bin} describe --all\`. ${byPath}`;
      throw badFlag(flag, `"${rule}" matches no operation of ${app.name}.${didYouMean(rule, names)}`, hint);
    }
  }
}

export async function revoke(opened: OpenGateway, id: string): Promise<object> {
  const expires = expiryOf(signerOf(opened), id);
  if (expires === undefined) {
    throw new ValidationError({
      subtype: "unknown_token",
      message: `That is not the id of a token that was issued here for ${opened.session.app.name}.`,
      hint: "Give the id that `reins gateway token` printed, or the audit log's token_id, with the same --redis.",
    });
  }
  await opened.state.revoke(id, expires);
  return { revoked: id };
}
