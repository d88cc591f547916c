// What is packed in the page, and the files that are saved from it.

const embedded = (within, role) => within.querySelector(`script[data-role="${role}"]`)?.textContent;

function bytesOf(base64) {
  const letters = atob(base64);
  return new Uint8Array(letters.length).map((_, at) => letters.charCodeAt(at));
}

function unpacked(text) {
  return new Response(new Blob([bytesOf(text)]).stream().pipeThrough(new DecompressionStream("gzip")));
}

const contents = new Map();

/** The values that a figure or table holds. */
function contentOf(figure) {
  if (!contents.has(figure)) contents.set(figure, unpacked(embedded(figure, "packed")).json());
  return contents.get(figure);
}

/** The module of the library for a kind of block, if the page has it. */
async function library(kind) {
  const code = embedded(document, `${kind}-library`);
  if (!code) return undefined;
  return import(URL.createObjectURL(new Blob([await unpacked(code).blob()], { type: "text/javascript" })));
}

/** Download `address` under the names of the data set and of the figure. */
function save(figure, extension, address) {
  const name = `${figure.closest("article").dataset.name}_${figure.dataset.name}`;
  const download = `${name.replace(/[^\p{L}\p{N}_.-]+/gu, "_")}.${extension}`;
  Object.assign(document.createElement("a"), { href: address, download }).click();
}

/** Give a figure's buttons their actions, and show them. */
function equip(figure, actions) {
  for (const button of figure.querySelectorAll("[data-tool]")) button.onclick = actions[button.dataset.tool];
  figure.querySelector(".tools").hidden = false;
}

/** Follow a search box. Going back to a page refills the box and sends no event, so it is read then too. */
function follow(input, action) {
  let last = "";
  const update = () => input.value !== last && action((last = input.value));
  input.addEventListener("input", update);
  addEventListener("pageshow", () => setTimeout(update));
  update();
}

const TYPED = { "−": "-", "–": "-", "≤": "<=", "≥": ">=", "→": "->" };

/** Text as a keyboard would give it, in lower case. */
const typed = (text) => text.normalize("NFKC").toLowerCase().replace(/[−–≤≥→]/g, (sign) => TYPED[sign]);
const escaped = (text) => text.replace(/&/g, "&amp;").replace(/</g, "&lt;").replace(/>/g, "&gt;");
const counted = (number, one, many) => `${number.toLocaleString("en")} ${number === 1 ? one : many}`;
