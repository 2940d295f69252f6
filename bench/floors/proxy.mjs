// `api BYTES` is the API behind the gateway's benchmark, and `proxy URL` is a bare pass-through proxy for it.
// Each ends when its stdin closes.
import http from "node:http";
import { Readable } from "node:stream";

const ROLES = {
  api(size) {
    const item = JSON.stringify({ id: 1, title: "Item number 1", state: "open", labels: ["a", "b c"] });
    const block = Buffer.alloc(2 ** 20, "reins");
    return (request, response) => {
      if (request.url === "/download") Readable.from(Array(size / block.length).fill(block)).pipe(response);
      else response.writeHead(200, { "content-type": "application/json", "content-length": item.length }).end(item);
    };
  },
  proxy(url) {
    const { hostname, port } = new URL(url);
    return (request, response) => {
      const { method, url: path, headers } = request;
      const relay = (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers));
      request.pipe(http.request({ hostname, port, method, path, headers }, relay));
    };
  },
};

const [role, argument] = process.argv.slice(2);
const server = http.createServer(ROLES[role](argument));
server.listen(0, "127.0.0.1", () => console.log(JSON.stringify({ url: `http://127.0.0.1:${server.address().port}` })));
process.stdin.resume().on("end", () => process.exit());
