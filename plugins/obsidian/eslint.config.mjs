// The rules that Obsidian's reviewers apply. They read manifest.json, so they run in this folder.
import { defineConfig } from "eslint/config";
import obsidian from "eslint-plugin-obsidianmd";

export default defineConfig({ ignores: ["bundle/", "*.mjs"] }, obsidian.configs.recommended, {
  languageOptions: { parserOptions: { project: "../tsconfig.json" } },
});
