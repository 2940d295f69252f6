// Certificates, and loopback servers that use them.
import { execFileSync } from "node:child_process";
import https from "node:https";
import { folder } from "./folder.ts";
import { serve } from "./process.ts";

/** A certificate for 127.0.0.1 that is its own authority. `cert` and `key` are paths, and `pem` has their text. */
export function certificate(name = "test") {
  const { dir, read } = folder();
  const options = `-x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem -subj /CN=${name}`;
  execFileSync("openssl", ["req", ...options.split(" "), "-addext", "subjectAltName=IP:127.0.0.1"], {
    cwd: dir,
    stdio: "ignore",
  });
  return { cert: `${dir}/cert.pem`, key: `${dir}/key.pem`, pem: { cert: read("cert.pem"), key: read("key.pem") } };
}

/** Like `serve`, over TLS. It asks for a client certificate, and notes its name in each request's `client`. */
export async function serveTls(own, reply = ({ client }) => ({ json: client ?? null }), options = {}) {
  const create = (listener) =>
    https.createServer({ ...own.pem, requestCert: true, rejectUnauthorized: false, ...options }, listener);
  const server = await serve((request, response, index) => {
    request.client = response.socket.getPeerCertificate().subject?.CN;
    return reply(request, response, index);
  }, create);
  return { ...server, url: server.url.replace("http:", "https:") };
}
