import type { ResearchConfig } from "./config.js";

/** What the problems of one family need, where that differs from the common contract. */
export interface Family {
  /** Pinned, in place of those declared: some families declare gigabytes that they never import. */
  requirements: string[];
  /** Imported once after installing, so that a broken install is an error and not a run of zeros. */
  modules: string[];
  /** Files of the problem without which its evaluator gives a plausible wrong score. */
  needs?(id: string): string[];
  dataset?: "sift1m" | "routerbench";
  /** What the statement tells the agent to read. */
  shown?: string[];
  /** Its `set_up_env.sh` only installs packages from the network. */
  skipsSetUp?: boolean;
  /** Whether its evaluator always leaves a result file. For an unknown family, that is not known. */
  leavesResult: boolean;
}

const NUMPY = "numpy==2.2.6";
// One environment serves all the light families, so it is installed once.
const LIGHT: Family = {
  requirements: [
    NUMPY,
    "pandas==2.3.3",
    "scipy==1.15.3",
    "scikit-learn==1.7.2",
    "sympy==1.14.0",
    "networkx==3.4.2",
    "coverage==7.10.7",
    "pyyaml==6.0.3",
    "tqdm==4.67.1",
    "configargparse==1.7.1",
    "filelock==3.20.0",
    "colorama==0.4.6",
    "graphviz==0.21",
  ],
  modules: [
    "pandas",
    "sklearn",
    "sympy",
    "networkx",
    "coverage",
    "yaml",
    "tqdm",
    "configargparse",
    "colorama",
    "graphviz",
  ],
  leavesResult: true,
};
const TRACES: Family = { ...LIGHT, needs: () => ["../common/real_traces.tar.gz"] };
const SQL_TABLES: Record<string, string[] | undefined> = {
  "llm_sql/small": ["movies", "beer", "BIRD", "products"],
  "llm_sql/large": ["PDMX", "credit"],
};

const FAMILIES = new Map<string, Family>(
  Object.entries({
    cant_be_late: TRACES,
    cant_be_late_multi: TRACES,
    cloudcast: LIGHT,
    grammar_fuzzing: { ...LIGHT, skipsSetUp: true, shown: ["resources/sql_grammar.txt", "resources/sql_engine"] },
    // torch 2.3 was built against NumPy 1.
    imagenet_pareto: {
      requirements: ["torch==2.3.1", "numpy==1.26.4", "tqdm==4.67.1"],
      modules: ["torch", "tqdm"],
      leavesResult: true,
    },
    llm_router: { ...LIGHT, dataset: "routerbench", shown: ["resources/reference_data.csv"] },
    llm_sql: { ...LIGHT, needs: (id: string) => SQL_TABLES[id]?.map((name) => `resources/datasets/${name}.csv`) ?? [] },
    symbolic_regression: { ...LIGHT, needs: () => ["resources/data", "resources/reference_metrics.json"] },
    vdb_pareto: {
      requirements: [NUMPY, "faiss-cpu==1.12.0"],
      modules: ["faiss"],
      dataset: "sift1m",
      leavesResult: true,
    },
  } satisfies Record<string, Family>),
);

/** Needed by the solutions that import it, and slow to get, since it brings Julia. */
export const PYSR = "pysr==1.5.9";

export function familyName(id: string): string {
  return id.split("/")[0];
}

/** A problem's family. An unknown one gets the packages that it declares. */
export function familyOf(id: string, { requirements, gpu }: ResearchConfig): Family {
  const known = FAMILIES.get(familyName(id));
  if (known) return known;
  // The kernels declare nothing, since upstream's image has these.
  if (gpu)
    return {
      requirements: ["torch", "triton", "numpy", ...requirements],
      modules: ["torch", "triton"],
      leavesResult: true,
    };
  return { requirements, modules: [], leavesResult: false };
}
