// An app whose document names a scripted authorization server, for tests of what a client must send and check.
import { onTestFinished, vi } from "vitest";
import { openapi } from "./documents.ts";
import { BASE, generated } from "./in-process.ts";
import { dataOf } from "./outcome.ts";

export const ISSUER = "https://id.test";
export const DEVICE = {
  device_code: "s3cret-device",
  user_code: "WXYZ",
  verification_uri: `${ISSUER}/go`,
  expires_in: 600,
};
export const CODE_FLOW = {
  authorizationCode: { authorizationUrl: `${ISSUER}/authorize`, tokenUrl: `${ISSUER}/token` },
};
export const DEVICE_FLOW = {
  deviceAuthorization: { deviceAuthorizationUrl: `${ISSUER}/device`, tokenUrl: `${ISSUER}/token` },
};
export const METADATA = {
  issuer: ISSUER,
  authorization_endpoint: `${ISSUER}/authorize`,
  token_endpoint: `${ISSUER}/token`,
};

export const refusal = (error, status = 400) => ({ status, json: { error } });
export const token = (access_token, more?) => ({ json: { access_token, ...more } });

export const withFlows = (flows, { scheme, ...more } = {}) =>
  openapi(
    { "GET /me me": {} },
    { components: { securitySchemes: { o: { type: "oauth2", flows, ...scheme } } }, ...more },
  );

/** Moves the clock on, until the test ends. */
export function pass(seconds) {
  vi.setSystemTime(Date.now() + seconds * 1000);
  onTestFinished(() => void vi.useRealTimers());
}

/**
 * `endpoints` answers by the last segment of a URL's path, with a reply or a function of the form that was sent. The
 * API takes any token that is not in `rejected`.
 */
export function loginApp(document, endpoints = {}, options = {}) {
  const asked = [];
  const rejected = [];
  const answers = { token: token("access-1", { refresh_token: "refresh-1" }), device: { json: DEVICE }, ...endpoints };
  function reply({ url, headers, body }) {
    if (url.startsWith(BASE)) {
      const bearer = headers.authorization?.slice(7);
      return bearer && !rejected.includes(bearer) ? { json: {} } : { status: 401, json: {} };
    }
    const name = new URL(url).pathname.split("/").at(-1);
    const form = new URLSearchParams(body);
    asked.push({ name, url, headers, form });
    const answer = answers[name] ?? { status: 404 };
    return typeof answer === "function" ? answer(form) : answer;
  }
  const app = generated(document, { reply, ...options });
  return {
    ...app,
    rejected,
    askedAt: (name) => asked.filter((request) => request.name === name),
    /** Starts a code login. `resume` answers it with `code`, `state` and more of a query. */
    async startCode(flags = "", more?) {
      const line = `auth login --no-wait --client-id cli ${flags}`;
      const link = new URL(dataOf(await app.run(line, more)).verification_uri);
      const address = `http://127.0.0.1/callback?code=code-1&state=${link.searchParams.get("state")}`;
      return { link, resume: (query = "") => app.run(["auth", "login", "--resume", "--callback", address + query]) };
    },
  };
}
