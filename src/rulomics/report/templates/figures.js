// Figures, by plotly.js: drawn in the page, enlarged, and saved as SVG or PNG.

const AXIS = { automargin: true, zeroline: false, showline: true, linecolor: "#888", gridcolor: "#eee", ticks: "outside", title: { standoff: 8 } };
const LOOK = {
  font: { family: "Helvetica, Arial, sans-serif", size: 12, color: "#1c1c1c" },
  margin: { l: 10, r: 14, t: 10, b: 10 },
  legend: { orientation: "h", x: 0, y: 1.01, yanchor: "bottom", itemsizing: "constant", font: { size: 11 } },
  hovermode: "closest",
  hoverlabel: { namelength: -1 },
  xaxis: AXIS,
  yaxis: AXIS,
};
const OPTIONS = { displayModeBar: false, showTips: false, typesetMath: false };
const SAVED_WIDTH = { full: 900, half: 520, third: 360 };
const dialog = document.querySelector("dialog");

/** A copy in which plotly.js finds no markup but line breaks. */
function asText(value, key) {
  if (typeof value === "string") return key === "hovertemplate" ? value : escaped(value).replaceAll("\n", "<br>");
  if (Array.isArray(value)) return value.map((item) => asText(item, key));
  if (value === null || typeof value !== "object") return value;
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, asText(item, name)]));
}

function styled(plot, more) {
  const { data, layout } = asText(plot);
  return { data, layout: { ...layout, template: { layout: LOOK }, ...more }, config: OPTIONS };
}

/** In the page a drag scrolls, as a finger expects. Zooming is for the enlarged figure. */
async function draw(figure, plot) {
  const canvas = figure.querySelector(".canvas");
  const [width, height] = [canvas.clientWidth, plot.layout.height];
  await Plotly.newPlot(canvas, styled(plot, { width, dragmode: false }));
  // With these, the print layout scales a figure to the paper.
  for (const layer of canvas.querySelectorAll(".main-svg")) layer.setAttribute("viewBox", `0 0 ${width} ${height}`);
  canvas.style.setProperty("--width", width);
  canvas.style.setProperty("--height", height);
  canvas.on("plotly_click", ({ points: [point] }) => point.customdata !== undefined && choose(figure, point.customdata));

  const image = (format, scale) => async () => {
    const size = { width: Math.max(width, SAVED_WIDTH[figure.classList[1] ?? "full"]), height };
    save(figure, format, await Plotly.toImage(styled(plot), { format, scale, ...size }));
  };
  equip(figure, { svg: image("svg", 1), png: image("png", 3), enlarge: () => enlargePlot(plot) });
  redraws.set(canvas, () => canvas.clientWidth && canvas.clientWidth !== width && draw(figure, plot));
  resizing.observe(canvas);
}

const redraws = new Map();
const resizing = new ResizeObserver((changes) => {
  if (!matchMedia("print").matches) for (const { target } of changes) setTimeout(redraws.get(target));
});

function openDialog(hint) {
  const canvas = dialog.querySelector(".canvas");
  window.Plotly?.purge(canvas);
  canvas.replaceChildren();
  dialog.querySelector("span").textContent = hint;
  dialog.showModal();
  return canvas;
}

function enlargePlot(plot) {
  const canvas = openDialog("Drag to zoom, and double-click to see all.");
  const size = { width: Math.max(canvas.clientWidth, 700), height: Math.max(canvas.clientHeight, plot.layout.height) };
  Plotly.newPlot(canvas, styled(plot, size));
}

function equipPicture(figure) {
  const image = figure.querySelector("img");
  equip(figure, {
    png: () => save(figure, "png", image.src),
    enlarge: () => openDialog("").append(image.cloneNode()),
  });
}
