export type { ReportOptions } from "./catalogue.js";
export { type ExportOptions, exportRun } from "./export/export-run.js";
export { serveReport } from "./serve-report.js";
export { writeReport } from "./write-report.js";
