import type { Language } from "./track.js";

export const CPP: Language = {
  name: "C++17",
  labels: ["cpp", "c++", "cc", "cxx", "cpp11", "cpp14", "cpp17", "cpp20", "c++11", "c++14", "c++17", "c++20"],
  extensions: [".cpp", ".cc", ".cxx"],
};

export const PYTHON: Language = { name: "Python", labels: ["python", "py", "python3"], extensions: [".py"] };
