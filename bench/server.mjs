// The loopback API that everything is timed against. It runs in its own process, and ends when its stdin closes.
import http from "node:http";

const item = (id) => ({
  id,
  title: `Item number ${id}`,
  state: "open",
  score: id / 8,
  user: { login: `user${id % 97}`, admin: false },
  labels: ["a", "b c"],
});
const range = (start, count) => Array.from({ length: count }, (_, n) => start + n);
const small = Buffer.from(JSON.stringify(item(1)));

const made = new Map();
const once = (key, make) => made.get(key) ?? made.set(key, make()).get(key);

function replyTo({ pathname, searchParams }) {
  const [size, at] = ["size", "cursor"].map((name) => Number(searchParams.get(name)));
  // Indented, as many servers send it, so that there is white space to drop.
  if (pathname === "/large")
    return once(`large ${size}`, () => Buffer.from(JSON.stringify(range(0, size / 222).map(item), null, 2)));
  if (pathname === "/download") return once(`bytes ${size}`, () => Buffer.alloc(size, "reins"));
  if (pathname !== "/rows") return small;
  return once(`rows ${size} ${at}`, () => {
    const items = range(at, Math.min(1000, size - at)).map((id) => ({ id, title: `Item number ${id}` }));
    return Buffer.from(JSON.stringify({ items, next_cursor: at + 1000 < size ? `${at + 1000}` : null }));
  });
}

const LATENCY_MS = 50;
const ISSUES = 3000;

/** GitHub's list of issues, from a server that is 50 ms away: 30 a page by default, at most 100, with a `Link` header. */
function answerWithLatency(url, response) {
  const size = Math.min(Number(url.searchParams.get("per_page") ?? 30), 100);
  const page = Number(url.searchParams.get("page") ?? 1);
  const last = Math.ceil(ISSUES / size);
  const link = (number, relation) =>
    `<${url.origin}${url.pathname}?per_page=${size}&page=${number}>; rel="${relation}"`;
  const links = page < last ? [link(page + 1, "next"), link(last, "last")] : [link(1, "first")];
  const body = once(`issues ${size} ${page}`, () => JSON.stringify(range((page - 1) * size, size).map(item)));
  response.writeHead(200, { "content-type": "application/json", link: links.join(", ") });
  setTimeout(() => response.end(body), LATENCY_MS);
}

const server = http.createServer((request, response) => {
  request.resume().on("end", () => {
    const url = new URL(request.url, `http://${request.headers.host}`);
    if (url.pathname === "/repos/far/away/issues") return answerWithLatency(url, response);
    const body = replyTo(url);
    response.writeHead(200, {
      "content-type": url.pathname === "/download" ? "application/octet-stream" : "application/json",
      "content-length": body.length,
    });
    response.end(body);
  });
});
server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));
process.stdin.resume().on("end", () => process.exit());
