/** Signs that a POST marks something as seen, or uses up a proof. */
import { mentions } from "../phrases.ts";
import { answersWithResult, carriesData, hasField, takesQuery } from "../post-shape.ts";
import { isLikelyVerb, onlyReads } from "../verbs.ts";
import { wordSet } from "../words.ts";
import { type Candidate, endsIn } from "./candidate.ts";

/** Checks that use up a code, count as an attempt or record their finding. */
const PROOFS = wordSet("code pin verification mfa totp captcha otp token password drift license licensee");

/** To validate one of these with a token that was sent out is to confirm it. A reply with a token is a login. */
const PROVEN = wordSet("email account user invite invitation registration signup phone");
const SENT_PROOFS = wordSet("token otp jwt verificationcode confirmationcode activationcode");

/** To validate a number for one of these is to send it a code, as sms77's `ValidateForVoice` does. */
const CHALLENGES = wordSet("voice sms ownership");

/** Words that end the path of a POST which records that something was seen, or sends something back. */
const RECORDS = wordSet("read view views display return returns");

/** Things that are marked as read. */
const MESSAGES = wordSet(`notification notifications message messages chat conversation thread mail email inbox alert
  alerts announcement announcements feed news article post comment book chapter`);

/** A path that ends in `read` or `view` marks something as seen, unless the summary or the inputs explain the word. */
export function mayRecordAccess({ wording, operation, fetches }: Candidate): boolean {
  const { path, summary, hasParameter, followsParameter } = wording;
  if (!fetches || !(endsIn(path, RECORDS) || path.verb?.word === "return")) return false;
  if ((onlyReads(summary.verb) && isLikelyVerb(summary.verb)) || takesQuery(operation)) return false;
  if (summary.verb?.effect === "compute") return hasParameter;
  const readsData = summary.verb?.word === "read" && !followsParameter && answersWithResult(operation);
  return !readsData || mentions(wording.titles, MESSAGES);
}

/** Only a call that reads or views something other than a message, and takes data, may be harmless. */
export function recordsAccess(candidate: Candidate): boolean {
  const { wording, operation } = candidate;
  const isSeen = wording.followsParameter || mentions(wording.titles, MESSAGES) || !carriesData(operation);
  return mayRecordAccess(candidate) && (isSeen || wording.path.verb?.word === "return");
}

export function usesUpProof({ wording, operation: { inputs, reply }, says }: Candidate): boolean {
  const { titles } = wording;
  const isRedeemed =
    (hasField(inputs, SENT_PROOFS) && mentions(titles, PROVEN)) || hasField(reply?.fields, SENT_PROOFS);
  if (says("validate", "check") && isRedeemed) return true;
  return (
    (says("validate") && mentions(titles, CHALLENGES)) ||
    (says("validate", "check", "detect") && mentions(titles, PROOFS))
  );
}
