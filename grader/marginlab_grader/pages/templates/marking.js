const COMMENT_KEYS = "qwertyuiop";
const byId = (id) => document.getElementById(id);
const drawn = document.querySelectorAll("template");
// A slot's id is random, so another course's marks for the same lesson never share a key.
const keyOf = (entry) => ["marginlab", task.marker, entry.answer, entry.slots[0]].join(" ");
const placeKey = `${keyOf(task.answers[0])} place`;

let isKept = true;
const marks = task.answers.map((entry) => fitting(entry, JSON.parse(recall(keyOf(entry)))));
let at = Math.min(Number(recall(placeKey)), task.answers.length - 1);
let hasUnsaved = false;

function recall(key) {
  try { return localStorage.getItem(key); } catch { isKept = false; return null; }
}

function keep(key, value) {
  try { localStorage.setItem(key, value); } catch { isKept = false; }
}

const entry = () => task.answers[at];
const question = () => task.questions[entry().question];
const isMarked = (mark) => mark.got !== null || mark.score !== null;

// A mark from before the rubric was changed does not say what its ticks were for.
function fitting(answer, mark) {
  const rubric = JSON.stringify(task.questions[answer.question].items.map((item) => item[1]));
  const points = task.questions[answer.question].points;
  const blank = { got: null, score: null, comment: mark?.comment ?? "", rubric, points };
  return mark?.rubric === rubric && (mark.score === null || mark.points === points) ? mark : blank;
}

function change(fields) {
  marks[at] = { ...marks[at], ...fields, points: question().points, time: new Date().toISOString() };
  keep(keyOf(entry()), JSON.stringify(marks[at]));
  hasUnsaved = true;
  show();
}

function pointsOf(mark) {
  const earned = question().items.reduce((sum, item, n) => sum + (mark.got?.[n] ? item[0] : 0), 0);
  return mark.score ?? Math.min(Math.max(Number(earned.toFixed(6)), 0), question().points);
}

function usedComments() {
  const ofThisQuestion = marks.filter((_, n) => task.answers[n].question === entry().question);
  const lines = ofThisQuestion.flatMap((mark) => mark.comment.split("\n\n")).map((line) => line.trim());
  return [...new Set(lines.filter(Boolean))];
}

let offered = [];

function go(place) {
  const before = entry().question;
  at = Math.min(Math.max(place, 0), task.answers.length - 1);
  keep(placeKey, at);
  byId("answer").replaceChildren(drawn[at].content.cloneNode(true));
  byId("answer").scrollTop = 0;
  byId("score").value = marks[at].score ?? "";
  byId("comment").value = marks[at].comment;
  // A comment keeps its key for as long as anyone has it.
  const used = usedComments();
  const stay = before === entry().question ? offered.filter((line) => used.includes(line)) : [];
  offered = [...new Set([...stay, ...used])];
  byId("comments").replaceChildren(...offered.map(commentRow));
  show();
  rest();
}

function rest() {
  document.activeElement.blur();
  if (!question().items.length) byId("score").select(), byId("score").focus();
}

function commentRow(line, n) {
  const row = document.createElement("label");
  row.className = "item";
  row.innerHTML = "<kbd></kbd><input type=checkbox><span></span>";
  row.children[0].textContent = COMMENT_KEYS[n]?.toUpperCase() ?? "Tab";
  row.children[2].textContent = line;
  row.children[1].onchange = () => toggleComment(line);
  return row;
}

function show(notice = "") {
  const mark = marks[at], done = marks.filter(isMarked).length, students = entry().slots.length;
  for (const part of document.querySelectorAll("[data-question]")) {
    part.hidden = part.dataset.question !== entry().question;
  }
  for (const box of document.querySelectorAll("[data-item]")) {
    box.checked = Boolean(mark.got?.[box.dataset.item]);
  }
  byId("comments").querySelectorAll("input").forEach((box, n) => {
    box.checked = mark.comment.split("\n\n").includes(offered[n]);
  });
  byId("place").textContent = `Answer ${at + 1}` + (students > 1 ? `, from ${students} students` : "");
  byId("given").textContent = isMarked(mark) ? `${pointsOf(mark)} of ${question().points}` : "not marked";
  byId("bar").value = done;
  byId("progress").textContent = `${done} of ${marks.length} marked`;
  byId("notice").textContent = notice || (isKept ? "" : "This browser keeps nothing: save often.");
}

function tick(choose) {
  byId("score").value = "";
  change({ got: question().items.map(choose), score: null });
}

const toggleItem = (number) => tick((_, n) => Boolean(marks[at].got?.[n]) !== (n === number));

function toggleComment(line) {
  const lines = marks[at].comment.split("\n\n").filter(Boolean);
  const kept = lines.includes(line) ? lines.filter((each) => each !== line) : [...lines, line];
  change({ comment: (byId("comment").value = kept.join("\n\n")) });
}

function typeScore() {
  const typed = byId("score").value.trim().replace(",", ".");
  const fits = /^(\d+\.?\d*|\.\d+)$/.test(typed) && Number(typed) <= question().points;
  change({ got: null, score: fits ? Number(typed) : null });
  if (typed && !fits) show(`Give a number from 0 to ${question().points}.`);
}

function next() {
  if (!isMarked(marks[at])) return show("Give it a mark first, or skip it with →.");
  if (at + 1 < marks.length) return go(at + 1);
  return marks.every(isMarked) ? save() : nextUnmarked();
}

function nextUnmarked() {
  const places = marks.map((_, n) => (at + 1 + n) % marks.length);
  const place = places.find((n) => !isMarked(marks[n]));
  if (place === undefined) show("All are marked. S saves the file."); else go(place);
}

function save() {
  const given = task.answers.map((answer, n) => ({ ...answer, ...marks[n] })).filter(isMarked);
  const { answers, file, ...about } = task;
  const text = JSON.stringify({ ...about, marks: given.map(({ rubric, points, ...mark }) => mark) });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  link.download = file;
  link.click();
  hasUnsaved = false;
  show(`Saved ${given.length} of ${marks.length} as ${file}. Send it to the instructor.`);
}

async function open(file) {
  try {
    const saved = JSON.parse(await file.text());
    const theirs = new Map(saved.marks.map((mark) => [keyOf(mark), mark]));
    if (saved.marker !== task.marker || saved.lesson !== task.lesson) throw new Error();
    task.answers.forEach((answer, n) => {
      const mark = theirs.get(keyOf(answer)), asked = saved.questions[answer.question];
      if (!mark || mark.time < (marks[n].time ?? "")) return;
      const rubric = JSON.stringify(asked.items.map((item) => item[1]));
      const { got, score, comment, time } = mark;
      marks[n] = fitting(answer, { got, score, comment, time, rubric, points: asked.points });
      keep(keyOf(answer), JSON.stringify(marks[n]));
    });
    go(at);
  } catch {
    show("That file was not saved from this marker's page.");
  }
}

const ACTIONS = {
  enter: next,
  arrowleft: () => go(at - 1),
  arrowright: () => go(at + 1),
  arrowdown: () => byId("answer").scrollBy(0, 120),
  arrowup: () => byId("answer").scrollBy(0, -120),
  escape: rest,
  a: () => question().items.length && tick((item) => item[0] > 0),
  c: () => byId("comment").focus(),
  m: nextUnmarked,
  n: () => (byId("score").focus(), byId("score").select()),
  s: save,
  x: () => ((byId("score").value = ""), change({ got: null, score: null })),
};

function actionFor(event) {
  const key = event.key.toLowerCase();
  if (event.target.id === "comment") {
    return key === "escape" || (key === "enter" && !event.shiftKey) ? rest : null;
  }
  if (key === "enter" && event.target.matches("button, [type=file]")) return null;
  // By its place, since some keyboards need Shift for a digit.
  const digit = /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1];
  if (digit && event.target.id !== "score" && question().items.length >= Math.max(digit, 1)) {
    return digit === "0" ? () => tick(() => false) : () => toggleItem(digit - 1);
  }
  const reused = key.length === 1 && offered[COMMENT_KEYS.indexOf(key)];
  return reused ? () => toggleComment(reused) : ACTIONS[key];
}

document.addEventListener("keydown", (event) => {
  const action = !(event.ctrlKey || event.metaKey || event.altKey || event.isComposing) && actionFor(event);
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || event.key.startsWith("Arrow")) action();
});
for (const box of document.querySelectorAll("[data-item]")) {
  box.onchange = () => (toggleItem(Number(box.dataset.item)), rest());
}
byId("score").oninput = typeScore;
byId("comment").oninput = () => change({ comment: byId("comment").value });
byId("save").onclick = () => (save(), rest());
byId("next").onclick = () => (next(), rest());
byId("back").onclick = () => go(at - 1);
byId("open").onchange = (event) => open(event.target.files[0]);
// The same page in another tab has changed a mark.
addEventListener("storage", (event) => {
  const n = task.answers.findIndex((answer) => keyOf(answer) === event.key);
  if (n >= 0) (marks[n] = fitting(task.answers[n], JSON.parse(event.newValue))), show();
});
addEventListener("beforeunload", (event) => hasUnsaved && !isKept && event.preventDefault());
go(at);
