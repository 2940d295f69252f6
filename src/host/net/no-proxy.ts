/** `NO_PROXY` as curl reads it, with the `host:port` and `*.domain` forms that other tools add. */
import { BlockList, isIP } from "node:net";

/** True if the list says to reach the URL's host directly. No name is resolved to find out. */
export function bypassesProxy(url: URL, list: string): boolean {
  const host = url.hostname.replace(/^\[|\]$|\.$/g, "");
  const port = url.port || (url.protocol === "https:" ? "443" : "80");
  return list
    .toLowerCase()
    .split(/[\s,]+/)
    .some((entry) => {
      const [, bracketed, name, onlyPort = port] = /^(?:\[(.+)\]|([^:]+)):(\d+)$/.exec(entry) ?? [];
      const pattern = bracketed ?? name ?? entry.replace(/[[\]]/g, "");
      if (Number(onlyPort) !== Number(port)) return false;
      return pattern === "*" || (isIP(host) ? isInRange(host, pattern) : isInDomain(host, pattern));
    });
}

/** `example.com`, `.example.com` and `*.example.com` all cover that name and every name below it. */
function isInDomain(host: string, pattern: string): boolean {
  const domain = pattern.replace(/^\*?\.?|\.$/g, "");
  return domain !== "" && (host === domain || host.endsWith(`.${domain}`));
}

/** `pattern` is an address, or a range such as `10.0.0.0/8`. */
function isInRange(address: string, pattern: string): boolean {
  const [family, allBits] = isIP(address) === 4 ? (["ipv4", 32] as const) : (["ipv6", 128] as const);
  const [, network = "", bits = allBits] = /^([^/]+)(?:\/(\d+))?$/.exec(pattern) ?? [];
  if (isIP(network) !== isIP(address) || Number(bits) > allBits) return false;
  const range = new BlockList();
  range.addSubnet(network, Number(bits), family);
  return range.check(address, family);
}
