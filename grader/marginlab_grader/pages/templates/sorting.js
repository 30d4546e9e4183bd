// A click on a column's title sorts the students by it. Rows with no number there stay last.
const students = document.querySelector(".students");
const collator = new Intl.Collator(undefined, { numeric: true });

for (const title of students.tHead.rows[0].cells) {
  title.onclick = () => {
    const direction = title.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    const text = (row) => row.cells[title.cellIndex].textContent.trim();
    const compare = title.matches(".number") ? (a, b) => a - b : collator.compare;
    const rows = [...students.tBodies[0].rows];
    const filled = rows.filter(text).sort((a, b) => direction * compare(text(a), text(b)));
    students.tBodies[0].append(...filled, ...rows.filter((row) => !text(row)));
    for (const other of title.parentElement.cells) other.removeAttribute("aria-sort");
    title.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
  };
}
