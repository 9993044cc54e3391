import js from "@eslint/js";
import typescript from "typescript-eslint";

export default typescript.config(
  { ignores: ["*/bundle/", "shared/types.ts"] },
  js.configs.recommended,
  typescript.configs.strict,
);
