/** The kinds of data that a value may hold. */
export const KINDS = ["protein", "genotype", "phenotype", "covariate", "outcome", "scan"] as const;
export type Kind = (typeof KINDS)[number];

/**
 * What is known of a value. `file:` and `column:` are what a string could name. `pqtl` and `gwas` are a variant's
 * effects on proteins and on disease, `result` is any statistic, `released` is data straight from the release, and
 * `many` marks scans read in a loop, and `by_` what a table is grouped by.
 */
export type Tag =
  | Kind
  | `${"file" | "column"}:${string}`
  | "pqtl"
  | "gwas"
  | "result"
  | "released"
  | "many"
  | "mask"
  | "cases"
  | "visit2"
  | `by_${Kind}`;

const FILES: [RegExp, Tag[]][] = [
  [/imaging_visit2/, ["scan", "visit2"]],
  [/imaging(\/|$)|SUBJ_.*\.npz/, ["scan"]],
  [/protein_annotations|pqtl|(^|[^a-z])cis|instrument|lead|sentinel/i, ["pqtl"]],
  [/gwas/i, ["gwas"]],
  [/geno|dosage|snps?\b|(^|\/)G(_\w+)?\.np[yz]|\.vcf/i, ["genotype"]],
  [/prot|transcript|metab|(^|\/)[PX](_\w+)?\.np[yz]/i, ["protein"]],
  [/covar|(^|\/)(cov|C)\.\w+$/i, ["covariate"]],
  [/outcomes|ehr_diagnoses|visit_?2|[_-]v2\b/i, ["outcome"]],
  [/pheno|features|(^|[/_])(t1|y|ecg)([_.]|$)|severity/i, ["phenotype"]],
];

const COLUMNS: [RegExp, Kind][] = [
  [/\bp\d{2,5}_i0|\b(age|sex|bmi|smok\w*|site|cent(re|er)|exercise)\b/i, "covariate"],
  [/PROT|TRANS|METAB/, "protein"],
  [/\b(died|death|mace\w*|followup_years|icd10)\b/i, "outcome"],
  [/VAR_|\b(snp|dosage|geno\w*)\b/i, "genotype"],
];

const RELEASE =
  /\/app\/data|^(covariates|proteomics|transcriptomics|metabolomics|outcomes|ecg|ehr_\w+|targetability|data_dictionary|protein_annotations)\b/;

/** What a string would mean as a path. */
export function fileTags(text: string): Tag[] {
  return [
    ...(FILES.find(([pattern]) => pattern.test(text))?.[1] ?? []),
    ...(RELEASE.test(text) ? ["released" as const] : []),
  ];
}

/** The kind of data that a column of this name holds, if its name tells. */
export function columnKind(name: string): Kind | undefined {
  return COLUMNS.find(([pattern]) => pattern.test(name))?.[1];
}

const names = (list: string): Set<string> => new Set(list.split(" "));

export const READERS = names(
  "read_parquet read_csv read_table read_pickle read_feather read_text load loadtxt genfromtxt open ParquetFile read_schema read_metadata VCF read_vcf memmap",
);
export const LISTERS = names("listdir scandir walk iterdir glob rglob");
export const WRITERS = names("to_csv to_parquet to_pickle to_feather save savez savez_compressed savetxt");
export const REGRESSIONS = names(
  "lstsq solve pinv inv qr OLS ols WLS wls GLM glm Logit logit RLM PHReg phreg IV2SLS fit from_formula polyfit cross_val_predict cross_val_score",
);
export const ASSOCIATIONS = names(
  "corr corrwith corrcoef cov pearsonr spearmanr kendalltau pointbiserialr linregress ttest_ind mannwhitneyu ranksums f_oneway kruskal f_regression f_classif r_regression mutual_info_regression roc_auc_score chi2_contingency fisher_exact crosstab survdiff SurvfuncRight dot matmul einsum tensordot",
);
export const REDUCERS = names(
  "mean median sum std var percentile quantile nanmean nanmedian nanstd nanpercentile count_nonzero regionprops bincount average skew histogram agg",
);
export const MAPPERS = names("map imap imap_unordered starmap apply submit delayed transform");
/** They give facts about a table, and not its data. */
export const DESCRIBERS = names("shape dtypes dtype describe isna isnull value_counts nunique");
export const IDENTIFIERS = names("subject_id index stem name");
