import type { OAuthSettings } from "../auth/oauth/settings.ts";
import type { Hooks } from "../model/plugin.ts";
import type { CommandDefinition } from "./define-command.ts";

/** Commands by their word. */
export type Commands = Record<string, CommandDefinition>;

/** Groups of commands by their word. They nest. */
export interface Namespaces {
  [word: string]: CommandDefinition | Namespaces;
}

export interface Plugin extends Hooks {
  /** The name that errors use for the plugin. */
  name: string;
  /** Its hooks run before (`pre`) or after (`post`) those of other plugins. Otherwise list order holds. */
  enforce?: "pre" | "post";
  /** How the app logs in. `defineAuth` sets it. */
  oauth?: OAuthSettings;
  /** The commands that it adds to the app. */
  provides?: { commands?: Commands; namespaces?: Namespaces };
}

/** Declares a plugin, whose hooks apply to declared and generated commands alike. */
export const definePlugin = (plugin: Plugin): Plugin => plugin;
