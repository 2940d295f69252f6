/** Gateway tokens, which are signed JWTs, and their ids. */
import { createHmac, randomBytes } from "node:crypto";
import { decodeProtectedHeader, errors, type JWTPayload, jwtVerify, SignJWT } from "jose";
import { LRUCache } from "lru-cache";
import { bindsArguments, compileRules, type Rules, type RuleTexts } from "../policy/rules.ts";
import { Refusal } from "../refusal.ts";

/**
 * A gateway refuses a type that it does not know. A token with `ask` or with rules on arguments has a type of its own,
 * because a gateway that knows only the first type would ignore those rules and allow too much.
 */
const TYPES = { basic: "reins-gateway-1+jwt", extended: "reins-gateway-2+jwt" };

/** What a verified token says. Times are in milliseconds since the epoch. */
export interface TokenClaims {
  id: string;
  subject: string;
  issued: number;
  expires: number;
  rules: Rules;
}

export interface Signer {
  key: string;
  app: string;
}

export const generateKey = (): string => randomBytes(32).toString("base64url");

const checksum = ({ key, app }: Signer, text: string) =>
  createHmac("sha256", key).update(`id ${app} ${text}`).digest("hex").slice(0, 8);

/** An id holds its token's expiry and a checksum, so that a mistyped id is never reported as revoked. */
function generateId(signer: Signer, expirySeconds: number): string {
  const text = `${expirySeconds.toString(36)}-${randomBytes(8).toString("hex")}`;
  return `${text}-${checksum(signer, text)}`;
}

/** Returns when the token with this id expires, or `undefined` if this signer did not issue it. */
export function readExpiry(signer: Signer, id: string): number | undefined {
  const [, text = "", expiry = "", check] = /^((\w+)-\w+)-(\w+)$/.exec(id) ?? [];
  return check === checksum(signer, text) ? Number.parseInt(expiry, 36) * 1000 : undefined;
}

export async function signToken(signer: Signer, subject: string, rules: RuleTexts, lifetime: number) {
  const expiry = Math.ceil((Date.now() + lifetime) / 1000);
  const id = generateId(signer, expiry);
  const { allow, ask, deny } = rules;
  const isExtended = ask.length > 0 || [...allow, ...deny].some(bindsArguments);
  const token = await new SignJWT(isExtended ? { allow, ask, deny } : { allow, deny })
    .setProtectedHeader({ alg: "HS256", typ: isExtended ? TYPES.extended : TYPES.basic })
    .setJti(id)
    .setSubject(subject)
    .setAudience(signer.app)
    .setIssuedAt(Date.now() / 1000)
    .setExpirationTime(expiry)
    .sign(Buffer.from(signer.key));
  return { token, id, expires_at: new Date(expiry * 1000).toISOString() };
}

/** Returns the payload of a token that this signer issued, even if it has expired. */
async function readPayload(token: string, { key, app }: Signer): Promise<JWTPayload | undefined> {
  const payload = await jwtVerify(token, Buffer.from(key), { algorithms: ["HS256"], audience: app }).then(
    (verified) => verified.payload,
    // An expired token has a valid signature, so the audit log can say whose it was.
    (error) => (error instanceof errors.JWTExpired ? error.payload : undefined),
  );
  return payload && Object.values(TYPES).includes(`${decodeProtectedHeader(token).typ}`) ? payload : undefined;
}

export const bearerToken = (authorization = ""): string | undefined => /^Bearer +(\S+)$/i.exec(authorization)?.[1];

/** Verifies an `Authorization` header. A signature is checked once, so the caller checks expiry and revocation. */
export function createVerifier(signer: Signer): (authorization?: string) => Promise<TokenClaims> {
  const verified = new LRUCache<string, TokenClaims>({ maxSize: 4_000_000, sizeCalculation: (_, key) => key.length });

  async function verify(authorization: string): Promise<TokenClaims> {
    const token = bearerToken(authorization);
    if (!token) throw new Refusal("no_gateway_token", "Send a gateway token as Authorization: Bearer.");
    const payload = await readPayload(token, signer);
    if (!payload) throw new Refusal("invalid_token", `The token was not issued by this gateway for ${signer.app}.`);
    const { jti: id = "", sub: subject = "", iat = 0, exp = 0, allow, ask = [], deny } = payload;
    const rules = compileRules({ allow, ask, deny } as RuleTexts);
    const claims = { id, subject, issued: Math.round(iat * 1000), expires: exp * 1000, rules };
    verified.set(authorization, claims);
    return claims;
  }

  return async (authorization = "") => verified.get(authorization) ?? verify(authorization);
}
