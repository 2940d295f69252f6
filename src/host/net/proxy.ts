import type { Agent } from "node:http";
import { HttpProxyAgent } from "http-proxy-agent";
import { HttpsProxyAgent } from "https-proxy-agent";
import { ConfigError } from "../../base/errors.ts";

/**
 * Tunnels `https` through the proxy, and hands it plain `http`, which most proxies refuse to tunnel. Only `timeout` can
 * close the connection to a proxy that never answers.
 */
export function proxyAgent(found: string, secure: boolean, timeout?: number): Agent {
  // For a bare `host:port`, proxy-from-env assumes the request's scheme. Other tools, and so users, assume `http`.
  const proxy = Object.values(process.env).includes(found) ? found : found.replace(/^https:/, "http:");
  if (!/^https?:\/\//i.test(proxy) || !URL.canParse(proxy)) {
    throw new ConfigError({
      subtype: "invalid_proxy",
      message: "The proxy must be an http:// or https:// URL.",
      hint: "Check HTTP_PROXY, HTTPS_PROXY and ALL_PROXY, or list the host in NO_PROXY.",
    });
  }
  // HttpProxyAgent rewrites a request's target only as it connects, so its connections cannot be reused.
  return secure ? new HttpsProxyAgent(proxy, { keepAlive: true, timeout }) : new HttpProxyAgent(proxy);
}
