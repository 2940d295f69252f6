import { splitWords } from "./words.ts";

const wordSet = (words: string) => new Set(words.split(" "));

/** Words that are an order wherever they lead a name. */
const ORDERS = wordSet(
  "activate add approve cancel create deactivate delete destroy disable enable logoff logout modify purge reboot " +
    "reject remove rename resend reset restart revoke send set signout terminate unsubscribe update",
);

/** Whether a GET of this path, which may have a query, asks for a change: `/logout`, `/auth.revoke`, `?Action=DeleteUser`. */
export function namedAsWrite(path: string): boolean {
  const action = /[?#&]action=([^&#]*)/i.exec(path)?.[1];
  const last = path
    .split(/[?#]/, 1)[0]
    ?.split(/[/.:]/)
    .findLast((part) => part && !part.startsWith("{"));
  return ORDERS.has(splitWords(action ?? last ?? "")[0] ?? "");
}
