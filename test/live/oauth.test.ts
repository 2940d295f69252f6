import { expect, inject, test } from "vitest";
import { approve, invitationOf } from "../support/browser.ts";
import { dataOf, errorOf, printed } from "../support/outcome.ts";
import { ended, machine } from "../support/process.ts";

async function registeredGitea() {
  const gitea = inject("gitea");
  const box = machine();
  printed(await box.reins(`add gitea ${gitea.url}/swagger.v1.json`));
  const who = async (env?) => dataOf(await box.reins("gitea call userGetCurrent", { env })).login;
  return { ...gitea, ...box, who };
}

test("Gitea takes a token, a key and a password", async () => {
  const { reins, who, token, user, password } = await registeredGitea();
  expect(errorOf(await reins("gitea call userGetCurrent"), 3).hint).toMatch("GITEA_API_KEY");
  for (const env of [
    { GITEA_TOKEN: token },
    { GITEA_API_KEY: token },
    { GITEA_USERNAME: user, GITEA_PASSWORD: password },
  ])
    expect(await who(env)).toBe(user);
});

test("a public client logs in to Gitea with PKCE, and renews its token", async () => {
  const { reins, startReins, who, home, url, token, user, password } = await registeredGitea();
  const create =
    "gitea call userCreateOAuth2Application --name cli --no-confidential-client --redirect-uris http://127.0.0.1/callback";
  const { client_id } = dataOf(await reins(create, { env: { GITEA_TOKEN: token } }));

  const child = startReins(`gitea auth login --issuer ${url} --client-id ${client_id} --flow authorization_code`);
  const result = ended(child);
  await fetch(await approve((await invitationOf(child)).verification_uri, { user_name: user, password }));
  printed(await result);
  expect(await who()).toBe(user);

  const file = "reins/config/apps/gitea/credentials/gitea.json";
  home.write(file, home.read(file).replace(/"accessToken": "[^"]*"/, '"accessToken": "spoiled"'));
  expect(await who()).toBe(user);
  expect(home.read(file)).not.toMatch("spoiled");
});
