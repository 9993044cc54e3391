/** Makes a note's HTML safe: nothing in it runs, loads anything, or restyles the page. */
import purify from "dompurify";
import { lib } from "markdown-it/lib/common/utils.mjs";

import { all } from "./dom";

// Only styles that can neither fetch a URL nor move an element out of its place.
const KEPT_STYLE = /^(?:color|background-color|text-align|font-weight|font-style)$/;
const MEDIA = "img, iframe, audio, video, embed";
const CONTROLS = ["form", "input", "button", "select", "textarea", "dialog"];
const SVG_PICTURES = ["image", "feImage"];
const LOADING_ATTRIBUTES = ["src", "srcset", "poster", "background"];
const ACTING_ATTRIBUTES = ["role", "tabindex", "popover", "data-query"];

export function sanitized(html: string): DocumentFragment {
  // A template's content is inert, so its images and frames load nothing while they are replaced.
  const template = document.createElement("template");
  template.innerHTML = html;
  for (const media of all(template.content, MEDIA)) media.replaceWith(placeholderFor(media));

  const fragment =
    purify.sanitize(template.innerHTML, {
      RETURN_DOM_FRAGMENT: true,
      SANITIZE_NAMED_PROPS: true,
      FORBID_TAGS: ["style", ...CONTROLS, ...SVG_PICTURES],
      FORBID_ATTR: [...LOADING_ATTRIBUTES, ...ACTING_ATTRIBUTES],
    }) ?? document.createDocumentFragment();
  for (const { style } of all(fragment, "[style]")) {
    for (const name of Array.from(style)) if (!KEPT_STYLE.test(name)) style.removeProperty(name);
  }
  return document.importNode(fragment, true);
}

/** Stands in for an image or a player, until render.ts knows whether the vault has its file. */
function placeholderFor(media: HTMLElement): HTMLElement {
  const source = media.getAttribute("src") ?? media.querySelector("source")?.getAttribute("src");
  const label = [media.getAttribute("alt") ?? media.title, media.getAttribute("width")];
  const placeholder = media.ownerDocument.createElement("span");
  placeholder.dataset.embed = targetOf(source ?? "");
  placeholder.dataset.label = label.filter(Boolean).join("|");
  return placeholder;
}

export function isUrl(target: string): boolean {
  return /^(?:[a-z][a-z\d+.-]*:(?!\s)|\/\/)/i.test(target);
}

/** Gives the target that a Markdown link's destination names. A URL stays as it is. */
export function targetOf(destination: string): string {
  return isUrl(destination) ? destination : lib.mdurl.decode(destination, "");
}
