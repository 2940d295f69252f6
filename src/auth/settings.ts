/** How an app gets OAuth tokens: from `defineAuth`, or from `reins add --token-url`. */
export interface OAuthSettings {
  endpoints?: { token?: string };
}
