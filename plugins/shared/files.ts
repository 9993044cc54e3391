/** Tells from a file's extension how it can be shown. */
import { NOTE_EXTENSIONS } from "./vocabulary";

const EXTENSIONS = {
  note: NOTE_EXTENSIONS,
  canvas: ["canvas"],
  base: ["base"],
  document:
    "pdf doc docx docm odt rtf epub xls xlsx xlsm ods ppt pptx ppsx odp txt csv tsv html htm".split(
      " ",
    ),
  img: ["avif", "bmp", "gif", "ico", "jpeg", "jpg", "png", "svg", "webp"],
  audio: ["3gp", "flac", "m4a", "mp3", "ogg", "opus", "wav"],
  video: ["mkv", "mov", "mp4", "ogv", "webm"],
};

export type FileKind = keyof typeof EXTENSIONS | "other";

export function extensionOf(path: string): string {
  return /\.([^./]+)$/.exec(path)?.[1]?.toLowerCase() ?? "";
}

export function kindOf(path: string): FileKind {
  const kinds = Object.keys(EXTENSIONS) as (keyof typeof EXTENSIONS)[];
  return kinds.find((kind) => EXTENSIONS[kind].includes(extensionOf(path))) ?? "other";
}

/** Gives a file's name without its folder and, for a note, without its extension. */
export function nameOf(path: string): string {
  const name = path.slice(path.lastIndexOf("/") + 1);
  return kindOf(name) === "note" ? pageName(name.slice(0, name.lastIndexOf("."))) : name;
}

/** Logseq spells a slash as `___` in a file's name, and escapes what a disk may not hold. */
function pageName(stem: string): string {
  return stem
    .replace(/(?<=[^_])___(?=[^_])/g, "/")
    .replace(/%(?:2[235AEF]|3[ACEF]|[57]C)/g, decodeURIComponent);
}
