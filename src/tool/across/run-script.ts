import { scriptCommand } from "../../builtins/run-script.ts";
import { createAppSet } from "./app-set.ts";
import { locateAcross, refuseSharedHeader } from "./locate.ts";

const runScript = scriptCommand((call) => {
  refuseSharedHeader(call);
  return locateAcross(createAppSet(call.session));
});

export const commands = [
  {
    ...runScript,
    summary: "Run JavaScript or TypeScript that calls any of the registered apps, in a sandbox",
    description: `Each call starts with its app's name: call("APP command words"). ${runScript.description}`,
  },
];
