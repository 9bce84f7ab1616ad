const { configs } = require("../../.tools/javascript/node_modules/@eslint/js");

module.exports = [
  configs.recommended,
  // tsc knows the globals, and which names the page's scripts share.
  { rules: { "no-undef": "off", eqeqeq: "error", "prefer-const": ["error", { destructuring: "all" }] } },
  {
    files: ["src/**/*.js"],
    languageOptions: { sourceType: "script" },
    rules: { "no-unused-vars": ["error", { vars: "local", argsIgnorePattern: "^_" }] },
  },
];
