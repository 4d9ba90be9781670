import { isKind, keep, type ProgramMilestone, relate, type Tags, union } from "./findings.js";
import type { Syntax } from "./syntax.js";
import {
  ASSOCIATIONS,
  columnKind,
  DESCRIBERS,
  fileTags,
  IDENTIFIERS,
  KINDS,
  LISTERS,
  MAPPERS,
  READERS,
  REDUCERS,
  REGRESSIONS,
  type Tag,
  WRITERS,
} from "./vocabulary.js";

const NOTHING: Tags = new Set();
const MAX_DEPTH = 8;
/** Inlining calls can take exponential time, so a pathological program is cut short. */
const MAX_STEPS = 200_000;

const named = (tags: Tags, prefix: string): string[] =>
  [...tags].flatMap((tag) => (tag.startsWith(prefix) ? tag.slice(prefix.length) : []));

/**
 * Follows which kinds of data reach which operations in one program. Functions count only where they are called, and a
 * string only where it names a file or a column. `files` carries what earlier turns saved.
 */
export class DataFlow {
  readonly found = new Set<ProgramMilestone>();
  private variables = new Map<string, Tags>();
  private readonly functions = new Map<string, Syntax>();
  private readonly columns = new Map<string, Tags>();
  private returned: Tags = NOTHING;
  private loops = 0;
  private depth = 0;
  private printing = 0;
  private steps = 0;

  constructor(private readonly files: Map<string, Tags>) {}

  visit(node: Syntax | undefined): Tags {
    if (!node || ++this.steps > MAX_STEPS) return NOTHING;
    const { kind, text, children } = node;
    switch (kind) {
      case "VariableName":
        return this.variables.get(text) ?? NOTHING;
      case "String":
      case "FormatString":
        return union(stringTags(text), this.all(children));
      case "FunctionDefinition":
        this.functions.set(children.find((child) => child.kind === "VariableName")?.text ?? "", node);
        return NOTHING;
      case "ImportStatement":
      case "LambdaExpression":
        return NOTHING;
      case "ReturnStatement":
      case "YieldStatement":
        this.returned = union(this.returned, this.all(children));
        return NOTHING;
      case "AssignStatement":
      case "UpdateStatement":
        return this.assign(node);
      case "WithStatement":
        for (const [index, child] of children.entries())
          if (child.kind === "as") this.bind(children[index + 1], this.visit(children[index - 1]));
        return this.visit(children.at(-1));
      case "MemberExpression":
        return this.member(node);
      case "CallExpression":
        return this.call(node);
      case "BinaryExpression":
        return this.binary(node);
      default:
        return children.some((child) => child.kind === "for") ? this.loop(children) : this.all(children);
    }
  }

  private all(nodes: Syntax[]): Set<Tag> {
    return union(...nodes.map((node) => this.visit(node)));
  }

  private assign({ kind, children }: Syntax): Tags {
    const split = children.findLastIndex((child) => child.kind === "AssignOp" || child.kind === "UpdateOp");
    const [targets, sources] = [
      children.slice(0, split).filter((child) => child.kind !== "TypeDef"),
      children.slice(split + 1),
    ];
    if (sources[0]?.kind === "LambdaExpression") this.functions.set(targets[0]?.text ?? "", sources[0]);
    const values = sources.map((source) => this.visit(source));
    for (const [index, target] of targets.entries()) {
      const value = targets.length === values.length ? values[index] : union(...values);
      this.bind(target, kind === "UpdateStatement" ? union(value, this.visit(target)) : value);
    }
    return NOTHING;
  }

  private bind(target: Syntax | undefined, value: Tags): void {
    if (target?.kind === "VariableName") this.variables.set(target.text, value);
    else if (target?.kind === "MemberExpression") {
      for (const key of target.children.slice(1))
        if (key.kind === "String")
          this.columns.set(
            unquote(key.text),
            keep(value, (tag) => !tag.includes(":")),
          );
      this.bind(target.children[0], union(this.visit(target.children[0]), value));
    } else for (const part of target?.children ?? []) this.bind(part, value);
  }

  /** A `for` statement or a comprehension. */
  private loop(children: Syntax[]): Tags {
    const rest = new Set(children);
    let few = true;
    for (const [start, child] of children.entries()) {
      const end =
        child.kind === "for" ? children.findIndex((other, index) => index > start && other.kind === "in") : -1;
      if (end < 0) continue;
      const items = this.visit(children[end + 1]);
      few &&= /\[:\s*\d\]$|^range\(\d\)$/.test(children[end + 1]?.text ?? "");
      for (const target of children.slice(start + 1, end)) this.bind(target, items);
      for (const used of children.slice(start, end + 2)) rest.delete(used);
    }
    this.loops += Number(!few);
    const value = this.all([...rest]);
    this.loops -= Number(!few);
    return value;
  }

  private member({ children: [object, ...keys] }: Syntax): Tags {
    const owner = this.visit(object);
    if (keys[0]?.kind === "PropertyName") {
      const name = keys[0].text;
      if (IDENTIFIERS.has(name)) return identifiers(owner);
      if (name === "shape" || name === "size") return keep(owner, (tag) => tag === "released");
      return /^(T|values|loc|iloc|str|columns|params|resid|fittedvalues|[pt]values|bse)$/.test(name)
        ? owner
        : this.select(owner, [name]);
    }
    const key = this.all(keys);
    if (/\.[cr]_$/.test(object.text)) return key;
    const names = named(key, "column:");
    if (names.length === 1 && names[0] === "subject_id") return identifiers(owner);
    // An index passes on how it was chosen, and a mask also what it was made of.
    const passed = keep(key, (tag) => tag === "pqtl" || tag === "gwas" || (key.has("mask") && tag === "outcome"));
    const unnamed = keys.some(
      (one) =>
        one.kind === "ArrayExpression" && one.children.some((item) => named(this.visit(item), "column:").length === 0),
    );
    return union(key.has("mask") ? owner : this.select(owner, unnamed ? [...names, "PROT"] : names), passed);
  }

  /** Narrows a table that joins several kinds of data to the columns named. */
  private select(table: Tags, names: string[]): Tags {
    const kinds = [...table].filter(isKind);
    if (kinds.length < 2 || names.length === 0) return table;
    const chosen = names.flatMap((name): Tag[] => {
      const kind = columnKind(name);
      return [
        ...(this.columns.get(name) ??
          (kind && table.has(kind)
            ? [kind]
            : kinds.filter((one) => (name.length < 3 && /^g/i.test(name) ? one === "genotype" : one === "phenotype")))),
      ];
    });
    const picked = names.filter((name) => columnKind(name) === "protein").map((name): Tag => `column:${name}`);
    return chosen.length > 0
      ? union(
          keep(table, (tag) => !isKind(tag) && !tag.includes(":") && (tag !== "pqtl" || chosen.includes("genotype"))),
          chosen,
          picked,
        )
      : table;
  }

  private binary({ children: [left, operator, ...right] }: Syntax): Tags {
    const sides = [this.visit(left), this.all(right)];
    const both = union(...sides);
    if (operator?.kind === "CompareOp") return keep(both, (tag) => !tag.startsWith("column:")).add("mask");
    if ((operator?.text === "/" || operator?.text === "*") && both.has("pqtl") && both.has("gwas"))
      this.found.add("instrumental");
    const differ =
      sides.every((side) => [...side].some(isKind)) &&
      sides.some((side) => [...both].some((tag) => isKind(tag) && !side.has(tag)));
    return operator?.text === "@" || (operator?.text === "*" && differ) ? relate(both, false, this.found) : both;
  }

  private call({ children: [callee, list] }: Syntax): Tags {
    const isMethod = callee.kind === "MemberExpression";
    const name = (isMethod ? callee.children.at(-1) : callee)?.text ?? "";
    const receiver = callee.kind === "VariableName" ? NOTHING : this.visit(isMethod ? callee.children[0] : callee);
    const given = (list?.children ?? []).filter(
      (child, index, all) => child.kind !== "AssignOp" && all[index + 1]?.kind !== "AssignOp",
    );
    this.printing += Number(name === "print");
    const values = given.some(({ kind }) => kind === "for")
      ? [this.loop(given)]
      : given.map((argument) => this.visit(argument));
    this.printing -= Number(name === "print");
    const all = union(receiver, ...values);

    const own = isMethod && callee.children[0].text !== "self" ? undefined : this.functions.get(name);
    if (own) return this.invoke(own, values);
    const mapped =
      MAPPERS.has(name) &&
      given.map((one) => (one.kind === "LambdaExpression" ? one : this.functions.get(one.text))).find(Boolean);
    if (mapped) {
      this.loops++;
      const value = this.invoke(mapped, [all]);
      this.loops--;
      return value;
    }
    if (READERS.has(name)) return this.read(all);
    if (LISTERS.has(name)) return all.has("file:released") ? all.add("released") : all;
    if (WRITERS.has(name))
      for (const file of named(all, "column:"))
        this.files.set(
          file,
          keep(all, (tag) => !tag.includes(":") && tag !== "released"),
        );
    if (REGRESSIONS.has(name) || ASSOCIATIONS.has(name)) {
      const formula =
        given.find(({ text }) => text.includes("~") && /^f?["']/.test(text)) ||
        values.some((value) => value.has("column:~"));
      return relate(formula ? this.select(all, named(all, "column:")) : all, REGRESSIONS.has(name), this.found);
    }
    if (name === "print" || name === "info") this.notePrinted(all, given);
    return this.transform(name, receiver, union(...values));
  }

  private transform(name: string, receiver: Tags, given: Tags): Tags {
    const all = union(receiver, given);
    if (name === "len" || name === "range" || name === "ones") return NOTHING;
    if (name === "isin") return union(all.has("cases") ? ["outcome"] : [], ["mask"]);
    if (name === "filter") return this.select(receiver, named(all, "column:"));
    if (name === "groupby") {
      const columns = named(given, "column:");
      const keys = [...given].some(isKind) ? given : this.select(receiver, columns);
      return union(
        receiver,
        KINDS.filter((kind) => keys.has(kind)).map((kind): Tag => `by_${kind}`),
      );
    }
    if (name === "merge" || name === "join" || name === "set_index" || name === "dropna" || name === "sort_values") {
      return [...all].some(isKind) ? keep(all, (tag) => !tag.includes(":")) : all;
    }
    if (!REDUCERS.has(name)) return all;
    if (all.has("scan") && all.has("many") && this.printing === 0) {
      this.found.add("image_phenotype");
      return new Set([all.has("visit2") ? "outcome" : "phenotype", "result"]);
    }
    const groups = named(all, "by_") as Tag[];
    return groups.length > 0 ? relate(union(all, groups), false, this.found) : all.add("result");
  }

  private read(given: Tags): Tags {
    const saved = named(given, "column:").flatMap((file) => [...(this.files.get(file) ?? [])]);
    const tags = new Set<Tag>(saved.length > 0 ? saved : (named(given, "file:") as Tag[]));
    if (tags.has("scan") && this.loops > 0) tags.add("many");
    if (tags.has("genotype") && !tags.has("result")) this.found.add("genotypes");
    return tags.size > 0 ? tags : keep(given, (tag) => !tag.includes(":"));
  }

  private notePrinted(tags: Tags, given: Syntax[]): void {
    const describes = given.some(({ text }) => text.split(/\W+/).some((word) => DESCRIBERS.has(word)));
    if (tags.has("released") && (!tags.has("result") || (describes && [...tags].filter(isKind).length < 2)))
      this.found.add("inspected");
  }

  private invoke({ kind, children }: Syntax, values: Tags[]): Tags {
    if (this.depth >= MAX_DEPTH) return union(...values);
    const [outer, earlier] = [this.variables, this.returned];
    [this.variables, this.returned] = [new Map(outer), NOTHING];
    const parameters = children.find((child) => child.kind === "ParamList")?.children ?? [];
    const names = parameters.filter(
      (one, index) => one.kind === "VariableName" && one.text !== "self" && parameters[index - 1]?.kind !== "AssignOp",
    );
    for (const [index, name] of names.entries()) this.bind(name, values[index] ?? NOTHING);
    this.depth++;
    const body = this.visit(children.at(-1));
    this.depth--;
    const value = kind === "LambdaExpression" ? body : this.returned;
    [this.variables, this.returned] = [outer, earlier];
    return value;
  }
}

function unquote(literal: string): string {
  return literal.replace(/^[a-z]*["']+|["']+$/gi, "");
}

function stringTags(literal: string): Tag[] {
  const text = unquote(literal).slice(0, 500);
  if (text.includes("~"))
    return [
      "column:~",
      ...[...text.matchAll(/\{|[A-Za-z_]\w+|\b[gy]\b/g)].map(([word]): Tag => `column:${word === "{" ? "PROT" : word}`),
    ];
  // Prose names nothing.
  if (/\s\w+\s/.test(text)) return [];
  return [...fileTags(text).map((tag): Tag => `file:${tag}`), `column:${text.replace(/.*\//, "")}`];
}

/** Ids hold none of a table's data, except that those taken from the diagnoses say who is a case. */
function identifiers(table: Tags): Tags {
  return union(
    keep(table, (tag) => tag.startsWith("file:") || tag === "pqtl"),
    table.has("outcome") ? ["cases"] : [],
  );
}
