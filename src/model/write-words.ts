import { splitWords } from "./words.ts";

const wordSet = (words: string): ReadonlySet<string> => new Set(words.split(" "));

/** Words that ask for a change, whatever a summary says. */
const CERTAIN = wordSet(
  "deactivate delete deregister destroy disable enable erase logoff logout purge reboot remove revoke signout " +
    "terminate uninstall unregister unsubscribe wipe",
);

/** Words that ask for a change, but also begin the names of things (`update-policies`, `stop-words`). */
const LIKELY = wordSet(
  "abort accept activate add append approve assign cancel clear create decline disconnect dismiss flush insert " +
    "invalidate kick kill modify move pause publish reactivate regenerate reject rename renew resend reset restart " +
    "rotate save send set shutdown start stop submit subscribe suspend toggle unarchive unassign unblock unfollow " +
    "unlink unlock unpublish unset update upsert",
);

/** Words that, in a path, more often name a thing to read: only the document can say that they are an order. */
const POSSIBLE = wordSet(
  "apply archive ban block change clone close confirm copy deploy edit execute follow import install invite join " +
    "leave lock mark merge push put refresh register restore resume retry share transfer trigger upgrade upload vote",
);

const RPC_WRITES = wordSet("open post");

const READS = wordSet(
  "check count describe download estimate fetch find get list lookup query read retrieve return search select show " +
    "simulate test validate view",
);

/** Query parameters whose value is the name of the call. */
const CALLS = wordSet("_method action cmd command method op");

/** The first word of a name, where `log-out` and `signOut` are one word and `bulk-delete` is `delete`. */
export function leadOf(words: string[]): string {
  const at = words[0] === "batch" || words[0] === "bulk" ? 1 : 0;
  const joined = `${words[at]}${words[at + 1]}`;
  return CERTAIN.has(joined) ? joined : (words[at] ?? "");
}

/** The word that stands where a path puts its verb: `/users/deleteAll`, `/user_delete.php`, `/delete/7`. */
function verbIn(path: string): string {
  const plain = path.includes("%") ? path.replace(/%[2-7][\da-f]/gi, decodeURIComponent) : path;
  const parts = plain.replace(/\{[^}]*\}|\.(json|xml|php|aspx?|do)$/g, "").match(/[^/.:;]+/g) ?? [];
  const before = parts.at(-2)?.toLowerCase() ?? "";
  if (CERTAIN.has(before)) return before;
  const words = splitWords(parts.at(-1) ?? "");
  const last = words.at(-1) ?? "";
  return CERTAIN.has(last) ? last : leadOf(words);
}

/**
 * Whether a GET of this path, which may have a query, asks for a change: `/logout`, `/auth.revoke`,
 * `?Action=DeleteUser`. `said`, the first word of the operation's summary or id, settles the doubtful cases.
 */
export function namedAsWrite(path: string, said = ""): boolean {
  const end = path.search(/[?#]/);
  if (end >= 0) {
    return (
      namedAsWrite(path.slice(0, end), said) ||
      [...new URLSearchParams(path.slice(end + 1))].some(([key, value]) =>
        // An API with an `Action` takes every call as a GET, so there it is the reads that must be recognised.
        key === "Action"
          ? !READS.has(leadOf(splitWords(value)))
          : CALLS.has(key.toLowerCase()) && namedAsWrite(value, said),
      )
    );
  }
  const verb = verbIn(path);
  if (CERTAIN.has(verb) || CERTAIN.has(said)) return true;
  if (READS.has(said)) return false;
  // In `chat.postMessage` or `channels.archive`, what follows the dot is the call's own verb.
  if (/(^|\/)[a-z]+(\.[a-z]+)*\.[a-z][a-zA-Z]+$/.test(path) && (POSSIBLE.has(verb) || RPC_WRITES.has(verb)))
    return true;
  return LIKELY.has(verb) || (LIKELY.has(said) ? verb.startsWith(said) : POSSIBLE.has(said) && verb === said);
}
