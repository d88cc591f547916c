for (const figure of document.querySelectorAll("figure.table")) {
  const body = figure.querySelector("tbody");
  const headers = [...figure.querySelectorAll("th")];

  figure.querySelector("input").addEventListener("input", (event) => {
    const words = event.target.value.toLowerCase().split(/\s+/);
    for (const row of body.rows) {
      const text = [...row.cells].map((cell) => cell.textContent.toLowerCase()).join(" ");
      row.hidden = !words.every((word) => text.includes(word));
    }
  });

  headers.forEach((header, column) => header.addEventListener("click", () => {
    const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of headers) other.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const number = (text) => Number(text.replace("inf", "Infinity"));
    const compare = header.classList.contains("number")
      ? (a, b) => number(a) - number(b)
      : (a, b) => a.localeCompare(b, "en", { numeric: true });
    body.append(...[...body.rows].sort((first, second) => {
      const [a, b] = [first.cells[column].textContent, second.cells[column].textContent];
      return (a === "") - (b === "") || sign * compare(a, b);  // empty cells go last
    }));
  }));
}
