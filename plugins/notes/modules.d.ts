// The markdown-it plugins ship without types.
declare module "markdown-it-*" {
  const plugin: import("markdown-it").PluginSimple;
  export default plugin;
}
