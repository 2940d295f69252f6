import { createHmac, randomBytes } from "node:crypto";
import { errors, jwtVerify, SignJWT } from "jose";
import { LRUCache } from "lru-cache";
import { compileRules, type Rules, type RuleTexts } from "../policy/rules.ts";
import { Refusal } from "../refusal.ts";

const TYPE = "reins-gateway-1+jwt";

/** What a verified token says. Times are as `Date.now()` gives them. */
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

export const newKey = (): string => randomBytes(32).toString("base64url");

const checkOf = ({ key, app }: Signer, text: string) =>
  createHmac("sha256", key).update(`id ${app} ${text}`).digest("hex").slice(0, 8);

/** An id holds its token's expiry and a check, so that a mistyped one is never reported as revoked. */
function newId(signer: Signer, expirySeconds: number): string {
  const text = `${expirySeconds.toString(36)}-${randomBytes(8).toString("hex")}`;
  return `${text}-${checkOf(signer, text)}`;
}

/** When the token with this id expires, or `undefined` if this signer did not issue it. */
export function expiryOf(signer: Signer, id: string): number | undefined {
  const [, text = "", expiry = "", check] = /^((\w+)-\w+)-(\w+)$/.exec(id) ?? [];
  return check === checkOf(signer, text) ? Number.parseInt(expiry, 36) * 1000 : undefined;
}

export async function issueToken(signer: Signer, subject: string, rules: RuleTexts, lifetime: number) {
  const expiry = Math.ceil((Date.now() + lifetime) / 1000);
  const id = newId(signer, expiry);
  const token = await new SignJWT({ ...rules })
    .setProtectedHeader({ alg: "HS256", typ: TYPE })
    .setJti(id)
    .setSubject(subject)
    .setAudience(signer.app)
    .setIssuedAt(Date.now() / 1000)
    .setExpirationTime(expiry)
    .sign(Buffer.from(signer.key));
  return { token, id, expires_at: new Date(expiry * 1000).toISOString() };
}

/** Reads an `Authorization` header. A signature is checked once; expiry and revocation are left to each request. */
export function createVerifier({ key, app }: Signer): (authorization?: string) => TokenClaims | Promise<TokenClaims> {
  const verified = new LRUCache<string, TokenClaims>({ maxSize: 4_000_000, sizeCalculation: (_, key) => key.length });

  async function verify(authorization: string): Promise<TokenClaims> {
    const [, token] = /^Bearer +(\S+)$/i.exec(authorization) ?? [];
    if (!token) throw new Refusal("no_gateway_token", "Send a gateway token as Authorization: Bearer.");
    const options = { algorithms: ["HS256"], typ: TYPE, audience: app };
    const claims = await jwtVerify(token, Buffer.from(key), options).then(
      ({ payload }) => payload,
      (error) => {
        // Its signature is good, so the audit log can say whose it was.
        if (error instanceof errors.JWTExpired) return error.payload;
        throw new Refusal("invalid_token", `The token was not issued by this gateway for ${app}.`);
      },
    );
    const { jti: id = "", sub: subject = "", iat = 0, exp = 0, allow, deny } = claims;
    const rules = compileRules({ allow, deny } as RuleTexts);
    const accepted = { id, subject, issued: iat * 1000, expires: exp * 1000, rules };
    verified.set(authorization, accepted);
    return accepted;
  }

  return (authorization = "") => verified.get(authorization) ?? verify(authorization);
}
