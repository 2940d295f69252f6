// A call over HTTPS against a bare node:https script: with the usual authorities, and with a private one and a client
// certificate.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:https";
import path from "node:path";
import { documentPath, GITHUB } from "./documents.mjs";
import { node, reins, row } from "./rig.mjs";
import { GITHUB_CALL, GITHUB_PATH, ROUNDS } from "./startup.mjs";

/** One certificate serves as the server's, the client's and the authority's. */
function makeCertificate(dir) {
  const cert = path.join(dir, "cert.pem");
  const key = path.join(dir, "key.pem");
  const options = "-x509 -newkey rsa:2048 -nodes -subj /CN=bench -addext subjectAltName=IP:127.0.0.1".split(" ");
  execFileSync("openssl", ["req", ...options, "-keyout", key, "-out", cert], { stdio: "ignore" });
  return { cert, key };
}

export async function https(rig) {
  const { cert, key } = makeCertificate(rig.dir);
  const tls = { cert: fs.readFileSync(cert), key: fs.readFileSync(key), requestCert: true, rejectUnauthorized: false };
  const server = createServer(tls, (_, response) =>
    response.setHeader("content-type", "application/json").end('{"id":7}'),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `https://127.0.0.1:${server.address().port}`;
  const cases = [
    { name: "call over HTTPS", env: { NODE_EXTRA_CA_CERTS: cert, GITHUB_TOKEN: "token" }, files: [] },
    {
      name: "call with a client certificate and a private authority",
      env: { GITHUB_CA_CERT: cert, GITHUB_CLIENT_CERT: cert, GITHUB_CLIENT_KEY: key },
      files: [cert, cert, key],
    },
  ];
  try {
    await rig.run(reins("add", "github", documentPath(GITHUB), "--base-url", url));
    const rows = [];
    for (const { name, env, files } of cases) {
      const floor = node("bench/floors/https.cjs", url + GITHUB_PATH, ...files);
      const times = await rig.time({ floor, ours: reins("github", ...GITHUB_CALL) }, ROUNDS, { env });
      rows.push(row(name, times.ours, times.floor, 1.3));
    }
    return rows;
  } finally {
    server.close();
  }
}
