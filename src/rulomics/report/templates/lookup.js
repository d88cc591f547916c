// Any gene across the samples. Its names are those of the table of genes, by row.

const MOST_MATCHES = 12;
const ENSEMBL_VERSION = /(?<=^ens[a-z]*\d{11})\.\d+$/i;
const lookups = new Map();

/** A click on a row of the table of genes, or on a dot of the volcano, looks that gene up. */
function choose(figure, row) {
  if (["genes", "volcano"].includes(figure.dataset.name)) lookups.get(figure.closest("article"))?.(row);
}

/** A record is a gene's least value and its step, as two floats, and a byte for each sample; 255 is missing. */
function valuesOf(record, samples) {
  const bytes = bytesOf(record);
  const [least, step] = [0, 4].map((at) => new DataView(bytes.buffer).getFloat32(at, true));
  return Array.from(bytes.subarray(8, 8 + samples), (level) => (level === 255 ? null : least + step * level));
}

function genePlot(study, name, values) {
  const data = study.classes.map(({ name, colour, members }) => ({
    type: "box",
    name,
    x: members.map((at) => study.cohorts?.[at] ?? name),
    y: members.map((at) => values[at]),
    hovertext: members.map((at) => `${study.samples[at]}\n${values[at]?.toPrecision(3)}`),
    hoverinfo: "text",
    hoveron: "points",
    boxpoints: "all",
    pointpos: 0,
    jitter: 0.6,
    marker: { color: colour, size: values.length > 200 ? 4 : 7, opacity: 0.8 },
    line: { width: 1 },
    fillcolor: "rgba(0, 0, 0, 0)",
  }));
  const layout = {
    height: 360,
    boxmode: study.cohorts ? "group" : "overlay",
    showlegend: Boolean(study.cohorts),
    xaxis: { type: "category", categoryorder: study.cohorts ? "category ascending" : "trace" },
    yaxis: { title: { text: `${name}\n${study.unit}` } },
  };
  return { data, layout };
}

async function showLookup(figure) {
  const article = figure.closest("article");
  const study = await contentOf(figure);
  const { columns } = await contentOf(article.querySelector('figure.table[data-name="genes"]'));
  const ids = columns[0];
  const symbols = study.has_symbols ? columns[1] : ids;
  const records = embedded(figure, "records");
  const [input, matches, canvas] = ["input", ".matches", ".canvas"].map((part) => figure.querySelector(part));
  const nameOf = (row) => (symbols[row] && symbols[row] !== ids[row] ? `${symbols[row]} (${ids[row]})` : ids[row]);

  function showNothing(reason) {
    matches.append(reason);
    canvas.style.visibility = "hidden";
    figure.querySelector(".tools").hidden = true;
  }

  /** Offer `rows`, and draw one of them. */
  function offer(rows, shown = rows[0]) {
    matches.replaceChildren(...rows.slice(0, MOST_MATCHES).map((row) => {
      const button = Object.assign(document.createElement("button"), { textContent: nameOf(row), onclick: () => offer(rows, row) });
      button.setAttribute("aria-pressed", row === shown);
      return button;
    }));
    if (rows.length > MOST_MATCHES) matches.append(`and ${(rows.length - MOST_MATCHES).toLocaleString("en")} more. `);
    if (!rows.length) return showNothing("No gene in the table has that name or id.");
    const place = study.ahead.includes(shown) ? study.ahead.indexOf(shown) : study.ahead.length + shown;
    const record = records.slice(place * study.record_length, (place + 1) * study.record_length);
    if (!record) return showNothing("Its values were left out, to keep this page small. Its test is in the table.");
    canvas.style.visibility = "";
    figure.dataset.name = `gene_${symbols[shown] || ids[shown]}`;
    return draw(figure, genePlot(study, nameOf(shown), valuesOf(record, study.samples.length)));
  }

  const others = new Map(Object.entries(study.other_names));
  let names, otherNames;

  /** The genes of that very name; without any, those that are also called so, or whose names begin so. */
  function find(query) {
    const wanted = typed(query).trim();
    if (!wanted) return [0];
    names ??= ids.map((id, row) => [id, id.replace(ENSEMBL_VERSION, ""), symbols[row], ...symbols[row].split(" /// ")].map(typed));
    otherNames ??= symbols.map((own) => own.split(" /// ").flatMap((symbol) => others.get(symbol)?.toLowerCase().split("|") ?? []));
    const rowsWith = (lists, test) => [...lists.keys()].filter((row) => lists[row].some(test));
    const isWanted = (name) => name === wanted.replace(ENSEMBL_VERSION, "");
    const found = [rowsWith(names, isWanted), rowsWith(otherNames, isWanted)].find((rows) => rows.length);
    return found ?? rowsWith(names, (name) => name.startsWith(wanted));
  }

  await offer([0]);
  follow(input, (query) => offer(find(query)));
  lookups.set(article, (row) => {
    input.value = ids[row];
    input.dispatchEvent(new Event("input"));
    figure.scrollIntoView({ block: "center" });
  });
}
