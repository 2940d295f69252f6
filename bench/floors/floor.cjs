// The floor: one request with node:http, and its reply on stdout.
require("node:http").get(process.argv[2], (reply) => reply.pipe(process.stdout));
