// scripts/embed.mjs supplies these imports.

declare module "*?base64" {
  const bytes: Buffer<ArrayBuffer>;
  export default bytes;
}

declare module "*?source" {
  const code: string;
  export default code;
}

declare module "*?built" {
  const bytes: Buffer<ArrayBuffer>;
  export default bytes;
}
