import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";

export default defineConfig(
  globalIgnores(["**/target/"]),
  js.configs.recommended,
  {
    rules: { eqeqeq: ["error", "smart"], "no-var": "error", "prefer-const": "error" },
  },
  {
    files: ["*/src/main/resources/**/*.js"],
    languageOptions: { globals: globals.browser },
  },
  {
    // The report's script runs beside ECharts, as the report is written.
    files: ["benchmarks/src/main/resources/**/*.js"],
    languageOptions: { sourceType: "script", globals: { echarts: "readonly" } },
  },
);
