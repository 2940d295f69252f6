declare const REINS_VERSION: string | undefined;
declare const REINS_BUILD: string | undefined;

/** The bundler fills these in. `BUILD` changes whenever the source does. */
export const VERSION: string = typeof REINS_VERSION === "string" ? REINS_VERSION : "0.0.0";
export const BUILD: string = typeof REINS_BUILD === "string" ? REINS_BUILD : "source";
