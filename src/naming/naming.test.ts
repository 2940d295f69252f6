import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { type Nameable, type NamingOptions, nameOperations } from "./index.ts";

type Details = Partial<Nameable>;
type Given = string | [string, Details];

/** An operation from `METHOD /path [id]`. */
function operation(given: Given): Nameable {
  const [line, details] = typeof given === "string" ? [given, {}] : given;
  const [method = "", path = "", id] = line.split(" ");
  return { key: `${method} ${path}`, method: method.toLowerCase(), path, id, tags: [], ...details };
}

const run = (operations: Nameable[], options: Partial<NamingOptions> = {}) =>
  nameOperations(operations, { context: [], reserved: [], previous: {}, ...options });

/** The name of each operation, in the order given. */
function names(given: Given[], options?: Partial<NamingOptions>) {
  const operations = given.map(operation);
  const { commands } = run(operations, options);
  return operations.map(({ key }) => commands.find((command) => [command.key, command.detailKey].includes(key))?.name);
}

function expectNames(expected: Record<string, string>, details: Details = {}, options?: Partial<NamingOptions>) {
  const given = Object.keys(expected).map((line): Given => [line, details]);
  expect(names(given, options)).toEqual(Object.values(expected));
}

/** The names in the last of several versions of a document. */
function afterRefreshes(...versions: Given[][]) {
  const previous = versions.slice(0, -1).reduce((previous, given) => run(given.map(operation), { previous }).names, {});
  return names(versions.at(-1) ?? [], { previous });
}

describe("words", () => {
  test("come from the path, less its prefix and version", () =>
    expectNames({
      "GET /api/v1/bins": "bins get bins",
      "GET /api/v1/bins/{id}": "bins get bins",
      "POST /api/v1/bins": "bins create bins",
      "POST /api/v1/bins/{id}": "bins update bins",
      "POST /api/v1/bins/{id}/seal": "bins create seal",
      "POST /api/v1/bins/search": "bins get search",
      "POST /api/v1/bins/{id}/purge": "bins delete purge",
      "GET /api/v1/bins/{id}/entries/{entry}/noteTypes.json": "bins get entry-note-types",
      "GET /api/v1/session/logout": "session create logout",
    }));

  test("come from the procedure where the path names no thing", () =>
    expectNames({
      "POST /#Target=Store_2020.ListParcels": "parcel get parcels",
      "GET /?Action=DeleteParcel": "parcel delete parcel",
      "POST /chat.delete": "chat delete chat",
      "POST /chat.setTopic": "chat update topic",
      "POST /v2/{name}:cancel store.depots.jobs.cancel": "depots create job-cancel",
    }));

  test("come from the id where the path has only parameters", () =>
    expectNames({ "GET /{Bucket}#acl GetBucketAcl": "bucket get bucket-acl" }));

  test("say which field finds an item, and do not take the field for the resource", () => {
    expectNames({
      "DELETE /variables/{id}": "variables delete variables",
      "DELETE /variables/name/{name}": "variables delete variables-by-name",
      "GET /kinds/slug/{slug}/notes": "kinds get notes-by-slug",
      "PUT /profile/name/{name}": "profile update name",
      "GET /users/by/name/{name}": "users get by-name",
      "GET /limits/tag/{tag}": "limits get tag",
    });
    expectNames(
      { "GET /limits/tag/{tag}": "limits get limits-by-tag", "GET /bins": "bins get bins" },
      { summary: "Read one by tag" },
    );
  });

  test("do not repeat the verb", () =>
    expectNames({
      "POST /plans/{id}/create_run/bulk": "plans create run-bulk",
      "GET /recipes/get/active": "recipes get active",
    }));

  test("leave out a last segment that only names the format", () =>
    expectNames({
      "GET /images/json": "images get images",
      "GET /images/{name}/json": "images get images",
      "GET /reports/exports/json": "reports get export-json",
    }));

  test("take the summary's verb where the path only says get", () =>
    expectNames({ "GET /images/{name}/get": "images get export" }, { summary: "Export an image" }));

  test("leave out a namespace", () =>
    expectNames({
      "POST /providers/Acme.Storage/disks/{id}/start": "disks create start",
      "POST /me/acme.mail.sendMail": "me create send-mail",
    }));

  test("make a short module that is safe to type out of any tag", () => {
    const tags = ["倉庫 管理", "--$(rm) ../x", "🎉", "word ".repeat(30), "search"];
    const given = tags.map((tag, at): Given => [`GET /bins${at}`, { tags: [tag] }]);
    const modules = names(given, { reserved: ["search"] }).map((name) => name?.split(" ")[0]);
    expect(modules).toEqual(["倉庫-管理", "rm-x", "bins2", Array(8).fill("word").join("-"), "search-api"]);
  });

  test("follow Django REST ids", () =>
    expectNames(
      {
        "GET /v1/shops/ v1_shops_list": "shops get index",
        "GET /v1/shops/current_user/ v1_shops_current_user_retrieve": "shops get current-user",
        "PUT /v1/shops/{shop}/bins/{id}/ v1_shops_bins_update": "shops update bins",
        "PATCH /v1/shops/{shop}/bins/{id}/ v1_shops_bins_partial_update": "shops update bins-partial",
        "GET /v1/shops/{shop}/sales/ v1_shops_sales_retrieve": "shops get sales-v1",
        "GET /v2/shops/{shop}/sales/ v2_shops_sales_retrieve_2": "shops get sales",
        "GET /v3/shops/sales/ v3_shops_sales_retrieve": "shops get sales-v3",
      },
      { tags: ["shops"] },
      { context: ["shop"] },
    ));
});

describe("a collision", () => {
  test("leaves the plain name to the fullest resource, for every verb", () =>
    expectNames(
      {
        "GET /issues": "issues get issues-all",
        "GET /orgs/{org}/issues": "issues get org-issues",
        "DELETE /orgs/{org}/issues": "issues delete org-issues",
        "GET /repos/{repo}/issues": "issues get issues",
        "POST /repos/{repo}/issues": "issues create issues",
        "GET /repos/{repo}/issues/{number}": "issues get issues",
      },
      { tags: ["issues"] },
    ));

  test("is settled by the first qualifier that tells the operations apart", () =>
    expectNames({
      "DELETE /v2/bins/{id}": "bins delete bins",
      "DELETE /v2/bins": "bins delete bins-all",
      "PATCH /v2/bins/{id}": "bins update bins",
      "PUT /v2/bins/{id}": "bins update bins-replace",
      "PATCH /v1/bins/{id}": "bins update bins-v1",
      "GET /v2/bins": "bins get bins",
      "GET /v2/bins/{row}/{shelf}": "bins get bins-by-shelf",
      "HEAD /v2/bins": "bins get bins-head",
      "GET /v2/bins#sealed": "bins get bins-sealed",
    }));

  test("is settled by the parameters where the words are equal", () =>
    expectNames({
      "POST /files/{file_id}/content": "files create content",
      "POST /files/content": "files create content-without-file-id",
      "GET /groups/{id}/notes": "groups get notes",
      "GET /groups/notes/{id}": "groups get notes-by-id",
    }));

  test("is settled by the summary where the paths are alike, and else by a number", () => {
    const given: Given[] = ["GET /jobs", ["GET /jobs/", { summary: "Running jobs" }], "GET /jobs#1", "GET /jobs#2"];
    expect(names(given)).toEqual(["jobs get jobs", "jobs get jobs-running", "jobs get jobs-2", "jobs get jobs-3"]);
  });
});

describe("a list and its detail", () => {
  test("are one command", () => {
    const { commands } = run(["GET /bins/{id}.json", "GET /bins.json"].map(operation));
    expect(commands).toEqual([{ name: "bins get bins", key: "GET /bins.json", detailKey: "GET /bins/{id}.json" }]);
  });

  test.each<[string, Given[]]>([
    ["the list is one thing", [["GET /user", { returnsList: false }], "GET /user/{id}"]],
    ["the id is a context parameter", ["GET /shops", "GET /shops/{shop}"]],
    ["they name a shared parameter differently", ["GET /bins/{id}/notes", "GET /bins/{bin}/notes/{id}"]],
    ["one has its own name", ["GET /bins", ["GET /bins/{id}", { fixedName: "bins show" }]]],
  ])("stay apart when %s", (_, given) => {
    expect(new Set(names(given, { context: ["shop"] })).size).toBe(2);
  });
});

describe("across refreshes", () => {
  test("a name stays when a better claimant appears", () => {
    const after = afterRefreshes(["PUT /bins/{id}"], ["PUT /bins/{id}", "PATCH /bins/{id}"]);
    expect(after).toEqual(["bins update bins", "bins update bins-patch"]);
  });

  test("a stored name stays when the rule would now choose another", () => {
    const previous = {
      "GET /images/json": "images get json-all",
      "GET /images/{name}/json": "images get json",
      "DELETE /variables/name/{name}": "variables delete name",
      "POST /files/content": "files create content-mb8c3",
    };
    expect(names(Object.keys(previous), { previous })).toEqual(Object.values(previous));
  });

  test("the name of an operation that has gone is never reused", () => {
    expect(afterRefreshes(["GET /v1/bins"], [], ["GET /v2/bins"])).toEqual(["bins get bins-v2"]);
  });

  test("a name stays when a parameter is renamed", () => {
    const after = afterRefreshes(["PUT /bins/{id}"], ["PUT /bins/{bin}", "PATCH /bins/{bin}"]);
    expect(after[0]).toBe("bins update bins");
  });

  test("a name stays as a list and its detail come and go", () => {
    const list = "GET /bins";
    const detail = "GET /bins/{id}";
    const name = "bins get bins";
    expect(afterRefreshes([list], [list, detail])).toEqual([name, name]);
    expect(afterRefreshes([detail], [list, detail])).toEqual([name, name]);
    expect(afterRefreshes([list, detail], [detail])).toEqual([name]);
    expect(afterRefreshes([list, detail], [list], [detail])).toEqual([name]);
  });

  test("a changed x-reins-name wins, and the old name is retired", () => {
    const renamed: Given = ["GET /v1/bins", { fixedName: "bins list" }];
    expect(afterRefreshes(["GET /v1/bins"], [renamed], [renamed, "GET /v2/bins"])).toEqual([
      "bins list",
      expect.stringMatching(/^bins get bins-/),
    ]);
  });
});

describe("x-reins-name", () => {
  test("moves generated names out of its way", () => {
    expect(names([["GET /a", { fixedName: "bins" }], "GET /bins"])).toEqual(["bins", "bins-api get bins"]);
  });

  test.each(["search all", "bins get bins", "bins get", "bins get bins now", "!"])(
    "%j is a clash here",
    (fixedName) => {
      const operations = [operation("GET /bins"), operation(["GET /carts", { fixedName }])];
      const { commands, clashes } = run(operations, {
        reserved: ["search"],
        previous: { "GET /bins": "bins get bins" },
      });
      expect(commands.map(({ name }) => name)).toEqual(["bins get bins", "carts get carts"]);
      expect(clashes).toEqual([{ key: "GET /carts", message: expect.stringContaining(fixedName) }]);
    },
  );
});

test("a POST that only reads is named get, unless it has a stored name", () => {
  const given: Given[] = [["POST /runs/filter", { summary: "Read Runs" }], "POST /runs"];
  expect(names(given)[0]).toBe("runs get filter");
  expect(names(given, { previous: { "POST /runs/filter": "runs create filter" } })[0]).toBe("runs create filter");
});

test("a GET whose summary only sounds like an order is named get", () => {
  expect(names([["GET /widgets", { summary: "Enables you to list your widgets" }]])).toEqual(["widgets get widgets"]);
  expect(names([["GET /jobs/purge/{id}", { summary: "Get the status of a purge job", tags: ["jobs"] }]])).toEqual([
    "jobs get purge",
  ]);
});

test("any two versions of a document get distinct, safe and stable names, in any order", () => {
  const segment = fc.constantFrom(
    "bins",
    "bin",
    "v1",
    "v2",
    "{id}",
    "{x}",
    "list",
    "delete",
    "a.b",
    "-",
    "箱",
    "#q",
    "",
  );
  const line = fc
    .tuple(fc.constantFrom("GET", "GET", "POST", "PUT", "DELETE", "HEAD"), fc.array(segment, { maxLength: 3 }))
    .map(([method, segments]) => `${method} /${segments.join("/")}`);
  const details = fc.record({
    tags: fc.subarray(["bins", "search", "?"]),
    fixedName: fc.option(fc.constantFrom("bins", "bins get", "bins get bins", "a b c d"), { nil: undefined, freq: 2 }),
  });
  const document = fc
    .uniqueArray(fc.tuple(line, details), { selector: ([key]) => key, maxLength: 30, size: "max" })
    .map((given) => given.map(operation));
  const property = fc.property(document, document, (before, added) => {
    const previous = run(before, { reserved: ["search"] }).names;
    const operations = [...before, ...added.filter(({ key }) => !(key in previous))];
    const options = { reserved: ["search"], previous };
    const result = run(operations, options);
    const all = result.commands.map(({ name }) => name);
    const keys = result.commands.flatMap(({ key, detailKey }) => (detailKey ? [key, detailKey] : key));
    expect(keys.sort()).toEqual(operations.map(({ key }) => key).sort());
    expect(all.filter((name, at) => all.some((other, i) => i !== at && `${other} `.startsWith(`${name} `)))).toEqual(
      [],
    );
    expect(all.filter((name) => !/^(?!search )[\p{L}\d][\p{L}\d-]*( [\p{L}\d][\p{L}\d-]*)*$/u.test(name))).toEqual([]);
    expect(result.names).toMatchObject(previous);
    expect(run(operations.toReversed(), options)).toEqual(result);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
