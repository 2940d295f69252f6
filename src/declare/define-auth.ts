import type { OAuthSettings } from "../auth/settings.ts";
import type { Plugin } from "./define-plugin.ts";

export type AuthOptions = OAuthSettings;

export const defineAuth = (oauth: AuthOptions): Plugin => ({ name: "auth", oauth });
