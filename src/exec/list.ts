/** A command's reply, with what is known about whether it is a whole list. */

import type { Call } from "../app/types.ts";
import { wantsPages } from "../model/global-flags.ts";
import type { HttpRequest } from "../model/http.ts";
import type { Output } from "../model/result.ts";
import type { Pager } from "../paging/pager.ts";
import { type Intent, sendFor } from "./client.ts";
import { describePage } from "./pagination.ts";

/** Sends a command's request. A list is followed if a flag asks for that, and otherwise says if it may not be whole. */
export async function replyOrList(
  call: Call,
  request: HttpRequest,
  pager: () => Pager,
  intent: Intent,
): Promise<Output> {
  if (wantsPages(call.options) && request.method !== "DELETE") {
    return (await import("./walk.ts")).walkPages(call, request, pager(), intent);
  }
  const reply = await sendFor(call, request, intent);
  return { reply, inspect: (value) => describePage(call, { request, reply, value }, pager()) };
}
