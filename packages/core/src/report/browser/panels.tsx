import type { ComponentChildren, JSX } from "preact";
import type { Cell, Panel } from "../../contracts/analysis.js";
import { Chart } from "./chart.js";
import { count, fixed } from "./format.js";
import { link } from "./route.js";

/** A titled box. */
export function Card({
  title,
  note,
  wide,
  id,
  children,
}: {
  title: string;
  note?: string;
  wide?: boolean;
  id?: string;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <section class={wide ? "card wide" : "card"} id={id}>
      <h2>{title}</h2>
      {note && <p class="note">{note}</p>}
      {children}
    </section>
  );
}

/** Numeric columns align right. */
export function Table({
  columns,
  rows,
  numeric = () => false,
}: {
  columns: ComponentChildren[];
  rows: ComponentChildren[][];
  numeric?(column: number): boolean;
}): JSX.Element {
  const align = (column: number): string | undefined => (numeric(column) ? "number" : undefined);
  return (
    <div class="scroll">
      <table>
        <thead>
          <tr>
            {columns.map((column, index) => (
              <th key={index} class={align(index)}>
                {column}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((cells, row) => (
            <tr key={row}>
              {cells.map((cell, index) => (
                <td key={index} class={align(index)}>
                  {cell}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** Draws what a benchmark gave. */
export function PanelView({ panel, runs }: { panel: Panel; runs: string[] }): JSX.Element {
  return (
    <Card title={panel.title} note={panel.note} wide={panel.kind === "table" && panel.columns.join("").length > 56}>
      {panel.kind === "image" ? (
        <img src={`data:image/png;base64,${panel.pngBase64}`} alt={panel.title} />
      ) : panel.kind !== "table" ? (
        <Chart panel={panel} runs={runs} />
      ) : (
        panel.rows.length > 0 && <PanelTable columns={panel.columns} rows={panel.rows} />
      )}
    </Card>
  );
}

function PanelTable({ columns, rows }: { columns: string[]; rows: Cell[][] }): JSX.Element {
  const numeric = columns.map((_, column) => rows.some((row) => typeof row[column] === "number"));
  const whole = columns.map((_, column) =>
    rows.every((row) => typeof row[column] !== "number" || Number.isInteger(row[column])),
  );
  function draw(cell: Cell, column: number): ComponentChildren {
    if (cell === null || typeof cell === "number") return cell !== null && whole[column] ? count(cell) : fixed(cell);
    if (typeof cell === "string") return cell;
    const href = cell.turn
      ? link({ turn: String(cell.turn) })
      : cell.finding && link({ finding: cell.finding, episode: "", page: "" });
    return href ? (
      <a class={cell.tone} href={href}>
        {cell.text}
      </a>
    ) : (
      <span class={cell.tone}>{cell.text}</span>
    );
  }
  return <Table columns={columns} rows={rows.map((row) => row.map(draw))} numeric={(column) => numeric[column]} />;
}
