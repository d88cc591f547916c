// Brings the page to life: first what is in view, then the rest. What is folded waits until it is opened.

async function start() {
  const [tables] = await Promise.all([library("table"), library("figure")]);
  if (tables) addOrders(tables.default);
  const kinds = {
    table: (figure) => showTable(tables.default, figure),
    plot: async (figure) => draw(figure, await contentOf(figure)),
    lookup: showLookup,
    picture: equipPicture,
  };
  const shown = new Map();
  function show(figure) {
    if (!shown.has(figure)) shown.set(figure, kinds[figure.classList[0]](figure));
    return shown.get(figure);
  }
  const inView = new IntersectionObserver((changes) => {
    for (const { isIntersecting, target } of changes) if (isIntersecting && !target.closest("details:not([open])")) show(target);
  });
  async function showAll(figures) {
    for (const figure of figures) inView.observe(figure);
    for (const figure of figures) await show(figure);
  }
  for (const folded of document.querySelectorAll("details.folded")) {
    folded.addEventListener("toggle", () => folded.open && showAll(folded.querySelectorAll("figure")));
  }
  await showAll(document.querySelectorAll("section > figure, details[open] figure"));
}

const notice = document.querySelector("#no-scripts");
notice.hidden = true;
// In a notebook the page is a frame without an address, whose links would lead to the notebook's.
if (location.protocol === "about:") document.head.append(Object.assign(document.createElement("base"), { href: "about:srcdoc" }));
// A frame that is still being written holds back the load event, so that a print started by it has every figure.
const unfinished = document.body.appendChild(Object.assign(document.createElement("iframe"), { hidden: true }));
unfinished.contentDocument?.open();
start()
  .catch((error) => {
    notice.hidden = false;
    throw error;
  })
  .finally(() => {
    unfinished.contentDocument?.close();
    unfinished.remove();
  });
