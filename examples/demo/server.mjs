// A small parcel API on loopback, for the demo and the other examples. Run it alone to get its address.
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { json } from "node:stream/consumers";

const PAGE = 2;

export async function startDepot() {
  const parcels = ["Oslo", "Lima", "Kyoto"].map((to, n) => ({
    id: `p${n + 1}`,
    to,
    grams: 250 * (n + 1),
    state: n ? "waiting" : "delivered",
  }));
  let made = parcels.length;

  async function answer(request) {
    const { pathname, searchParams } = new URL(request.url, "http://depot");
    const [, collection, id] = pathname.split("/");
    const index = parcels.findIndex((parcel) => parcel.id === id);
    if (collection !== "parcels" || (id && index < 0)) return [404, { message: "No such parcel" }];
    if (request.method === "DELETE" && id) return parcels.splice(index, 1) && [204];
    if (id) return [200, parcels[index]];
    if (request.method === "POST") {
      parcels.push({ id: `p${++made}`, ...(await json(request)), state: "waiting" });
      return [201, parcels.at(-1)];
    }
    const matches = parcels.filter(({ state }) => state === (searchParams.get("state") ?? state));
    const start = Number(searchParams.get("cursor"));
    return [
      200,
      {
        items: matches.slice(start, start + PAGE),
        next_cursor: start + PAGE < matches.length ? `${start + PAGE}` : null,
      },
    ];
  }

  const server = http.createServer(async (request, response) => {
    if (request.url === "/openapi.yaml")
      return void response.end(fs.readFileSync(new URL("openapi.yaml", import.meta.url)));
    const [status, body] = await answer(request).catch(() => [400, { message: "The body is not JSON" }]);
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${server.address().port}`, stop: () => server.close().closeAllConnections() };
}

if (process.argv[1] === import.meta.filename) console.log((await startDepot()).url);
