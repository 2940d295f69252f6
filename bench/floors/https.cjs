// The floor over TLS: one request with node:https. The URL may be followed by an authority, a certificate and its key.
const [url, ...files] = process.argv.slice(2);
const [ca, cert, key] = files.map((file) => require("node:fs").readFileSync(file));
require("node:https").get(url, { ca, cert, key }, (reply) => reply.pipe(process.stdout));
