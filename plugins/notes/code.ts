/** Colours the code in fences, for the languages that notes hold most often. */
import highlighter from "highlight.js/lib/core";
import bash from "highlight.js/lib/languages/bash";
import css from "highlight.js/lib/languages/css";
import diff from "highlight.js/lib/languages/diff";
import go from "highlight.js/lib/languages/go";
import java from "highlight.js/lib/languages/java";
import json from "highlight.js/lib/languages/json";
import python from "highlight.js/lib/languages/python";
import rust from "highlight.js/lib/languages/rust";
import sql from "highlight.js/lib/languages/sql";
import typescript from "highlight.js/lib/languages/typescript";
import xml from "highlight.js/lib/languages/xml";
import yaml from "highlight.js/lib/languages/yaml";

import { escape } from "./rules";

const MAX_COLOURED_LENGTH = 20_000;
const LANGUAGES = { bash, css, diff, go, java, json, python, rust, sql, typescript, xml, yaml };

for (const [name, grammar] of Object.entries(LANGUAGES))
  highlighter.registerLanguage(name, grammar);
highlighter.registerAliases(["js", "javascript", "jsx"], { languageName: "typescript" });

export function codeHtml(code: string, language: string): string {
  if (code.length > MAX_COLOURED_LENGTH || !highlighter.getLanguage(language)) return escape(code);
  return highlighter.highlight(code, { language, ignoreIllegals: true }).value;
}
