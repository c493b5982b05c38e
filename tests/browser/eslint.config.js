import js from "@eslint/js";
import globals from "globals";

// The paths start at the top of the repository, where `npm run check` runs this.
export default [
  js.configs.recommended,
  { files: ["node/assets/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["tests/browser/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
