import {
  APIError,
  AuthenticationError,
  ConfigError,
  ConfirmationRequiredError,
  InternalError,
  NetworkError,
  NotFoundError,
  PermissionError,
  PolicyError,
  ValidationError,
} from "./base/errors.ts";

export type { ErrorOptions, ErrorReport, ErrorType, ReinsError } from "./base/errors.ts";
export { ExactNumber } from "./base/json.ts";
export { type AuthOptions, defineAuth } from "./declare/define-auth.ts";
export { defineCli, defineCliApp } from "./declare/define-cli.ts";
export {
  type ArgvArgs,
  type CommandDefinition,
  defineCommand,
  type JsonArgs,
  type Policy,
} from "./declare/define-command.ts";
export { type Commands, definePlugin, type Namespaces, type Plugin } from "./declare/define-plugin.ts";
export type { Cli, CliAppOptions, CliOptions, OpenApiOptions } from "./declare/options.ts";
export { path } from "./declare/path.ts";
export type { HttpRequest } from "./model/http.ts";
export type { Example } from "./model/inputs.ts";
export type { Paging } from "./model/paging.ts";
export type { ApiResponse, Ctx, Pages, RequestEvent, RequestOptions } from "./model/plugin.ts";
export type { Meta, Pagination, Result } from "./model/result.ts";
export type { Operations } from "./model/typed-call.ts";

/** The errors that a command or a plugin can throw. Each has its own exit code; anything else is `internal/unknown`. */
export const errs = {
  APIError,
  AuthenticationError,
  ConfigError,
  ConfirmationRequiredError,
  InternalError,
  NetworkError,
  NotFoundError,
  PermissionError,
  PolicyError,
  ValidationError,
};
