declare module "sucrase/dist/esm/index.js" {
  export * from "sucrase";
}
