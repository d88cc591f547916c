// Tables, by DataTables: every row can be searched, sorted and saved.

const LONG_CELL = 120;

/** Orders in which empty cells come last, whichever way a column is sorted. */
function addOrders(DataTable) {
  const number = (text) => Number(text.replace("inf", "Infinity"));
  const comparisons = {
    numbers: (a, b) => number(a) - number(b) || 0,
    words: new Intl.Collator("en", { numeric: true }).compare,
  };
  for (const [type, compare] of Object.entries(comparisons)) {
    const directed = (sign) => (a, b) => (a === "") - (b === "") || sign * compare(a, b);
    DataTable.type(type, "order", { asc: directed(1), desc: directed(-1) });
  }
}

function cellMarkup(text) {
  return text.length > LONG_CELL ? `<div class="long">${escaped(text)}</div>` : escaped(text);
}

/** As the workflow writes its tables: text that a spreadsheet would run gets a leading apostrophe. */
function tabSeparated(headings, rows, { numeric, formula }) {
  const runs = new RegExp(`^(?:${formula})`);
  const inert = (text) => (runs.test(text) ? `'${text}` : text);
  const quoted = (text) => (/["\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  const lines = [headings.map(inert), ...rows.map((row) => row.map((text, at) => (numeric[at] ? text : inert(text))))];
  const text = lines.map((cells) => `${cells.map(quoted).join("\t")}\n`).join("");
  return /[^\0-\x7f]/.test(text) ? `\ufeff${text}` : text; // Excel needs the mark to read UTF-8
}

async function showTable(DataTable, figure) {
  const content = await contentOf(figure);
  const element = figure.querySelector("table");
  const headings = [...element.tHead.rows[0].cells].map((cell) => cell.textContent);
  const pageLength = element.tBodies[0].rows.length;
  if (!pageLength) return;
  const rows = content.columns[0].map((_, at) => content.columns.map((column) => column[at]));
  const tool = (name) => figure.querySelector(`[data-tool="${name}"]`) ?? {};
  let words = [];

  element.tBodies[0].replaceChildren();
  const table = new DataTable(element, {
    data: rows,
    columns: content.numeric.map((isNumber) => ({
      type: isNumber ? "numbers" : "words",
      className: isNumber ? "number" : "",
      searchable: false, // its own search would read the cells as markup
      render: (text, purpose) => (purpose === "display" ? cellMarkup(text) : text),
    })),
    order: [],
    pageLength,
    autoWidth: false,
    layout: { topStart: null, topEnd: null, bottomStart: null, bottomEnd: null },
    language: { zeroRecords: "No row matches." },
    drawCallback() {
      const { start, end, recordsDisplay: found, page, pages } = this.api().page.info();
      const total = counted(rows.length, "row", "rows");
      const count = words.length ? `${counted(found, "match", "matches")} in ${total}` : total;
      const part = pages > 1 ? `; showing ${(start + 1).toLocaleString("en")} to ${end.toLocaleString("en")}` : "";
      figure.querySelector(".count").textContent = words.length || part ? count + part : "";
      tool("previous").disabled = page === 0;
      tool("next").disabled = page + 1 >= pages;
    },
  });

  const input = figure.querySelector("input");
  if (input) {
    let texts;
    follow(input, (query) => {
      texts ??= rows.map((row) => typed(row.join(" ")));
      words = typed(query).split(/\s+/).filter(Boolean);
      table.search((_text, _row, at) => words.every((word) => texts[at].includes(word))).draw();
    });
  }
  equip(figure, {
    previous: () => table.page("previous").draw("page"),
    next: () => table.page("next").draw("page"),
    tsv: () => {
      const text = tabSeparated(headings, table.rows({ search: "applied" }).data().toArray(), content);
      save(figure, "tsv", URL.createObjectURL(new Blob([text], { type: "text/tab-separated-values" })));
    },
  });
  element.tBodies[0].addEventListener("click", (event) => {
    const row = table.row(event.target.closest("tr")).index();
    if (row !== undefined && getSelection().isCollapsed) choose(figure, row);
  });
}
