// @ts-check
import { defineAuth, defineCli } from "reins";

// With no `baseUrl` of its own, the token endpoint follows TRANSPARENT_API_URL.
const auth = defineAuth({
  flow: "client_credentials",
  clientAuth: "post",
  endpoints: { token: "/v1/oauth2/access_token/" },
  required: true,
});

/**
 * Both programs have one name, so they share their token, their catalog and the stored company.
 * @param {{ bin: string, readOnly?: boolean }} variant
 */
export const teApi = (variant) =>
  defineCli({
    ...variant,
    name: "te-api",
    description: "Manage a company's sites, backends, certificates and cache on the Transparent Edge CDN",
    baseUrl: "https://api.transparentcdn.com",
    openapi: { source: "~api/schema", objectQuery: "json" },
    plugins: [auth],

    envPrefix: "TRANSPARENT",
    envNames: { BASE_URL: "TRANSPARENT_API_URL", OUTPUT: "TE_API_OUTPUT" },
    context: ["company_id"],

    envelope: false,
    confirm: false,
    flagAliases: { file: "params-file" },
    aliases: {
      login: "auth login",
      build: "refresh",
      "set-company": "context set company_id",
      "clear-company": "context clear company_id",
      "show-context": "context show",
    },
    // Any error status from the API is 1. A token that cannot be had stays 3.
    exitCodes: { "authentication/unauthorized": 1, authorization: 1, "config/document_unavailable": 1, network: 3 },
  });
