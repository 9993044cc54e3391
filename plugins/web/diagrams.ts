/** Draws Mermaid diagrams. It is large, so it is a bundle of its own that few pages load. */
import mermaid from "mermaid";

export async function diagramSvg(source: string, isDark: boolean): Promise<string> {
  mermaid.initialize({ securityLevel: "strict", theme: isDark ? "dark" : "default" });
  return (await mermaid.render("diagram", source)).svg;
}
