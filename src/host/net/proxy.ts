import type { Agent } from "node:http";
import { HttpProxyAgent } from "http-proxy-agent";
import { HttpsProxyAgent } from "https-proxy-agent";
import { ConfigError } from "../../base/errors.ts";

/**
 * Tunnels `https` through the proxy, and hands it plain `http`, which most proxies refuse to tunnel. Only `timeout` can
 * close the connection to a proxy that never answers.
 */
export function proxyAgent(given: string, secure: boolean, timeout?: number): Agent {
  const proxy = given.includes("://") ? given : `http://${given}`;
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
