import js from "@eslint/js";
import typescript from "typescript-eslint";

export default typescript.config({ ignores: ["built", "src/openapi.d.ts"] }, js.configs.recommended, {
  files: ["src/**/*.{ts,tsx}"],
  extends: [typescript.configs.recommendedTypeChecked],
  languageOptions: { parserOptions: { projectService: true } },
  rules: {
    // It takes for needless the casts that the types of <input> need.
    "@typescript-eslint/no-unnecessary-type-assertion": "off",
    "no-restricted-syntax": [
      "error",
      { selector: "[name=/^(dangerouslySetInnerHTML|innerHTML|outerHTML)$/]", message: "Users' text stays text." },
    ],
  },
});
