// The least that a Node.js script must do for each of the larger jobs: node jobs.cjs JOB ARGS…
const fs = require("node:fs");

const request = (url, options, body) =>
  new Promise((resolve) => {
    const outgoing = require("node:http").request(url, options, (reply) => {
      const chunks = [];
      reply.on("data", (chunk) => chunks.push(chunk)).on("end", () => resolve(Buffer.concat(chunks).toString()));
    });
    body?.pipe ? body.pipe(outgoing) : outgoing.end(body);
  });
const print = (text) => new Promise((resolve) => process.stdout.write(`${text}\n`, resolve));

const JOBS = {
  read: (file) => JSON.parse(fs.readFileSync(file, "utf8")),
  readYaml: (file) => require("js-yaml").load(fs.readFileSync(file, "utf8")),
  reprint: async (url) => print(JSON.stringify(JSON.parse(await request(url)))),
  post: async (url, file) => print(await request(url, { method: "POST" }, JSON.stringify(JOBS.read(file)))),
  upload: async (url, file) => print(await request(url, { method: "PUT" }, fs.createReadStream(file))),
  save: (url, file) => require("node:http").get(url, (reply) => reply.pipe(fs.createWriteStream(file))),
  async loop(url, count) {
    for (let n = 0; n < Number(count); n++) await print(await request(url));
  },
  async writeLoop(url, count) {
    const options = { method: "POST", headers: { "content-type": "application/json" } };
    for (let id = 0; id < Number(count); id++)
      await print(await request(url, options, JSON.stringify({ id, state: "open", tags: ["a"] })));
  },
  async pages(url) {
    for (let cursor = "0"; cursor; ) {
      const page = JSON.parse(await request(`${url}&cursor=${cursor}`));
      await print(page.items.map((item) => JSON.stringify(item)).join("\n"));
      cursor = page.next_cursor;
    }
  },
};

JOBS[process.argv[2]](...process.argv.slice(3));
