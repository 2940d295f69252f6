const attribute = (tag, name) => new RegExp(`\\s${name}="([^"]*)"`).exec(tag)?.[1]?.replaceAll("&amp;", "&");

function fillIn(form, answers) {
  const body = new URLSearchParams();
  for (const [tag] of form.matchAll(/<(input|button)[^>]*\sname="[^>]*>/g)) {
    const name = attribute(tag, "name");
    if (!body.has(name)) body.set(name, answers[name] ?? attribute(tag, "value") ?? "");
  }
  return body;
}

/**
 * Opens a link as a person who agrees to everything: it keeps cookies, follows redirects, and submits each page's form
 * with `answers` in the fields of those names. It returns the first address on another origin, or else the last page's.
 */
export async function approve(link, answers) {
  const cookies = new Map();
  let url = new URL(link);
  let body: URLSearchParams | undefined;
  for (let steps = 0; steps < 30; steps++) {
    if (url.origin !== new URL(link).origin) return url.href;
    const headers = { cookie: [...cookies.values()].join("; ") };
    const reply = await fetch(url, { method: body ? "POST" : "GET", body, headers, redirect: "manual" });
    for (const cookie of reply.headers.getSetCookie()) cookies.set(cookie.split("=")[0], cookie.split(";")[0]);
    const page = await reply.text();
    const location = reply.headers.get("location");
    const form = /<form[^>]*method="post"[\s\S]*?<\/form>/i.exec(page)?.[0];
    if (!location && !form) return url.href;
    url = new URL(location ?? attribute(form, "action") ?? "", url);
    body = location ? undefined : fillIn(form, answers);
  }
  throw new Error(`The login did not end, at ${url}`);
}

/** The invitation that a waiting `auth login` prints. */
export function invitationOf(child) {
  return new Promise((resolve) => child.stderr.once("data", (line) => resolve(JSON.parse(`${line}`).notice)));
}
