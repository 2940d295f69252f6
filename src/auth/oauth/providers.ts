/** The habits of real authorization servers that the standards do not cover. Each row names the server that needs it. */

/** What an OAuth error code means to a client. */
type ErrorMeaning = "grant_ended" | "client_rejected" | "denied" | "expired" | "pending" | "slow_down";

const ERROR_CODES: { code: string; means: ErrorMeaning; from: string }[] = [
  { code: "invalid_grant", means: "grant_ended", from: "RFC 6749" },
  { code: "bad_refresh_token", means: "grant_ended", from: "GitHub" },
  { code: "invalid_client", means: "client_rejected", from: "RFC 6749" },
  { code: "incorrect_client_credentials", means: "client_rejected", from: "GitHub" },
  // It reads the client's secret only from the form, and reports a Basic header as a missing parameter.
  { code: "invalid_request", means: "client_rejected", from: "LinkedIn" },
  { code: "access_denied", means: "denied", from: "RFC 8628" },
  { code: "authorization_declined", means: "denied", from: "Microsoft Entra" },
  { code: "expired_token", means: "expired", from: "RFC 8628" },
  { code: "authorization_pending", means: "pending", from: "RFC 8628" },
  { code: "slow_down", means: "slow_down", from: "RFC 8628" },
];

export const interpretErrorCode = (code: unknown): ErrorMeaning | undefined =>
  ERROR_CODES.find((row) => row.code === code)?.means;

const ENTRA_HOST = /^login\.microsoftonline\.(com|us)$/;

/** A first path segment in a stated issuer that stands for whichever tenant was asked for. */
const TENANT_SEGMENTS: { segment: RegExp; host: RegExp; from: string }[] = [
  { segment: /^%7Btenantid%7D$/i, host: /./, from: "Microsoft Entra, for `common` and `organizations`" },
  { segment: /^[\da-f-]{36}$/, host: ENTRA_HOST, from: "Microsoft Entra, for `consumers` and a tenant's domain" },
];

/** True if the two issuers differ only in the tenant, which the stated one names in its own way. */
export function isSameButForTenant(stated: string, other: string): boolean {
  if (!URL.canParse(stated) || !URL.canParse(other)) return false;
  const statedUrl = new URL(stated);
  const otherUrl = new URL(other);
  const [, tenant = "", ...rest] = statedUrl.pathname.replace(/\/$/, "").split("/");
  const otherRest = otherUrl.pathname.replace(/\/$/, "").split("/").slice(2);
  const isTenant = TENANT_SEGMENTS.some(({ segment, host }) => segment.test(tenant) && host.test(statedUrl.hostname));
  return isTenant && statedUrl.origin === otherUrl.origin && rest.join("/") === otherRest.join("/");
}

/** Servers that issue a refresh token without `prompt=consent`, and at which that prompt does harm. */
const WITHOUT_CONSENT_PROMPT: { host: RegExp; from: string }[] = [
  // The prompt stops every user who may not consent, even after an administrator has.
  { host: ENTRA_HOST, from: "Microsoft Entra" },
];

export const takesConsentPrompt = ({ hostname }: URL): boolean =>
  !WITHOUT_CONSENT_PROMPT.some(({ host }) => host.test(hostname));

/** Other names for the fields of a device authorization response. */
export const DEVICE_FIELD_ALIASES: { alias: string; field: string; from: string }[] = [
  { alias: "verification_url", field: "verification_uri", from: "Google" },
];
