import js from "@eslint/js";
import typescript from "typescript-eslint";

export default typescript.config({ ignores: ["built", "src/openapi.d.ts"] }, js.configs.recommended, {
  files: ["src/**/*.{ts,tsx}"],
  extends: [typescript.configs.recommendedTypeChecked],
  languageOptions: { parserOptions: { projectService: true } },
  rules: {
    "no-restricted-syntax": [
      "error",
      { selector: "[name=/^(dangerouslySetInnerHTML|innerHTML|outerHTML)$/]", message: "Users' text stays text." },
    ],
  },
});
