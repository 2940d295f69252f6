import type { App, Session } from "../app/types.ts";
import { readFlag } from "../argv/flags.ts";
import { ConfigError, messageOf } from "../base/errors.ts";
import type { Host } from "../host/host.ts";
import type { Flags } from "../model/global-flags.ts";
import type { Style } from "../output/style.ts";

/** The flags that `APP_OUTPUT` and `APP_MAX_BYTES` stand for. */
export function presetFlags({ variables }: Session): Flags {
  const preset = <Name extends "output" | "max-bytes">(name: Name, suffix: string) => {
    const value = variables.find(suffix)?.value;
    try {
      return value === undefined ? undefined : readFlag(name, value);
    } catch (error) {
      throw new ConfigError({ message: messageOf(error).replace(`--${name}`, variables.nameOf(suffix)) });
    }
  };
  return { output: preset("output", "OUTPUT"), maxBytes: preset("max-bytes", "MAX_BYTES") };
}

/** How results and errors are printed, given the flags. */
export function chooseStyle(app: App, { stdout, env }: Pick<Host, "stdout" | "env">, flags: Flags): Style {
  const terminal = stdout.isTerminal && !flags.out;
  const wraps = flags.envelope ?? app.envelope;
  const json = flags.json || flags.output === "json";
  const format = chooseFormat(app, flags, terminal);
  return {
    format,
    terminal,
    json,
    isBrief: flags.output === "brief" && !flags.pick,
    pick: flags.pick,
    jq: flags.jq,
    envelope: wraps && (format === "pretty" || format === "compact") && flags.jq === undefined ? app.name : undefined,
    columns: terminal ? stdout.columns || 80 : undefined,
    colour: terminal && !env.NO_COLOR && env.TERM !== "dumb",
  };
}

function chooseFormat(app: App, flags: Flags, terminal: boolean): Style["format"] {
  const asked = flags.output ?? app.defaultFormat ?? "auto";
  const plainJson = terminal ? "pretty" : "compact";
  if (asked === "pretty" || asked === "compact" || asked === "ndjson") return asked;
  if (asked === "brief" && terminal && !flags.json) return "human";
  if (asked === "json" || asked === "brief" || flags.json) return plainJson;
  if (asked !== "auto") return asked;
  return terminal && app.envelope && flags.envelope === undefined ? "human" : plainJson;
}

/** True where errors and notices are for a person: stderr is a terminal and no flag asks for JSON, or the output is text. */
export function speaksToPerson(host: Host, flags: Flags, style: Style): boolean {
  const asksForJson = flags.json || flags.envelope || /^(json|pretty|compact|ndjson)$/.test(flags.output ?? "");
  return style.format === "human" || (host.stderr.isTerminal && host.stdout.isTerminal && !asksForJson);
}
