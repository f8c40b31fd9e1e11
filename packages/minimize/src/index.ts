export { minimize } from "./minimize.ts";
export { type Answer, type Ask, type Subset, without } from "./subsets.ts";
export { mostQuestions, type Oracle, type Role, Survey } from "./survey.ts";
