// What the marker sees, and what each key and button does.

const COMMENT_KEYS = "qwertyuiop";
const SCROLL_PIXELS = 120;
const byId = (id) => document.getElementById(id);
const [answerBox, scoreBox, commentBox] = ["answer", "score", "comment"].map(byId);
const drawnAnswers = document.querySelectorAll("template");
const placeKey = `${keyOf(task.answers[0])} place`;

let at = Math.min(Number(recall(placeKey)), task.answers.length - 1);
let offered = []; // comments to use again, in the order of their keys
let isMidTyping = false; // all that is typed into a box at one go is undone at once

const questionName = () => task.answers[at].question;
const question = () => task.questions[questionName()];
const paragraphs = (text) => text.split(/\n\s*\n/).map((each) => each.trim()).filter(Boolean);

function pointsOf(mark) {
  const earned = question().items.reduce((sum, item, n) => sum + (mark.got?.[n] ? item[0] : 0), 0);
  return mark.score ?? Math.min(Math.max(Number(earned.toFixed(6)), 0), question().points);
}

function go(place) {
  const before = questionName();
  at = Math.min(Math.max(place, 0), task.answers.length - 1);
  keep(placeKey, at);
  answerBox.replaceChildren(drawnAnswers[at].content.cloneNode(true));
  answerBox.scrollTop = 0;
  // A comment keeps its key for as long as any answer has it.
  const ofThisQuestion = marks.filter((_, n) => task.answers[n].question === questionName());
  const used = ofThisQuestion.flatMap((mark) => paragraphs(mark.comment));
  const stay = before === questionName() ? offered.filter((text) => used.includes(text)) : [];
  offered = [...new Set([...stay, ...used])];
  byId("comments").replaceChildren(...offered.map(commentRow));
  endTyping();
  show();
  // In a narrow window the page itself scrolls, and a new question is read first.
  if (scrollY) (before === questionName() ? byId("place") : document.body).scrollIntoView();
}

function commentRow(text, n) {
  const row = document.createElement("label");
  row.className = "item";
  row.innerHTML = "<kbd></kbd><input type=checkbox><span></span>";
  const [key, box, words] = row.children;
  key.textContent = COMMENT_KEYS[n]?.toUpperCase() ?? "Tab";
  words.textContent = text;
  box.onchange = () => toggleComment(text);
  return row;
}

function show(notice = "") {
  const mark = marks[at];
  const done = marks.filter(isMarked).length;
  const students = task.answers[at].slots.length;
  for (const part of document.querySelectorAll("[data-question]")) {
    part.hidden = part.dataset.question !== questionName();
  }
  for (const box of document.querySelectorAll("[data-item]")) {
    box.checked = Boolean(mark.got?.[box.dataset.item]);
  }
  byId("comments").querySelectorAll("input").forEach((box, n) => {
    box.checked = paragraphs(mark.comment).includes(offered[n]);
  });
  if (document.activeElement !== scoreBox) scoreBox.value = mark.score ?? "";
  if (document.activeElement !== commentBox) commentBox.value = mark.comment;
  byId("place").textContent = `Answer ${at + 1}` + (students > 1 ? `, from ${students} students` : "");
  byId("given").textContent = isMarked(mark) ? `${pointsOf(mark)} of ${question().points}` : "not marked";
  byId("bar").value = done;
  byId("progress").textContent = `${done} of ${marks.length} marked`;
  byId("notice").textContent = notice || (isKept ? "" : "This browser keeps nothing: save often.");
}

function change(fields, isTyped = false) {
  if (!(isTyped && isMidTyping)) undoable.push([at, marks[at]]);
  isMidTyping = isTyped;
  setMark(at, fields);
  show();
}

function undo() {
  if (!undoable.length) return show("There is nothing to undo.");
  const [place, mark] = undoable.pop();
  setMark(place, mark);
  go(place);
}

function tick(isTicked) {
  change({ got: question().items.map(isTicked), score: null });
}

function toggleItem(number) {
  tick((_, n) => Boolean(marks[at].got?.[n]) !== (n === number));
}

function giveAllOrNone(isAll) {
  if (question().items.length) tick((item) => isAll && item[0] > 0);
  else change({ got: null, score: isAll ? question().points : 0 });
}

function toggleComment(text) {
  const given = paragraphs(marks[at].comment);
  const kept = given.includes(text) ? given.filter((each) => each !== text) : [...given, text];
  change({ comment: kept.join("\n\n") });
}

function typeScore() {
  const typed = scoreBox.value.trim().replace(",", ".");
  const fits = /^(\d+\.?\d*|\.\d+)$/.test(typed) && Number(typed) <= question().points;
  change({ got: null, score: fits ? Number(typed) : null }, true);
  if (typed && !fits) show(`Give a number from 0 to ${question().points}.`);
}

function startScore() {
  scoreBox.focus();
  scoreBox.select();
}

// What is typed after a comment that was used again is a paragraph of its own.
function startComment() {
  const isFresh = commentBox.value === marks[at].comment && !isMidTyping;
  if (isFresh && offered.includes(paragraphs(commentBox.value).at(-1))) commentBox.value += "\n\n";
}

function endTyping() {
  isMidTyping = false;
  answerBox.focus({ preventScroll: true });
}

function scrollAnswer(pixels) {
  const hasItsOwnBar = answerBox.scrollHeight > answerBox.clientHeight;
  (hasItsOwnBar ? answerBox : window).scrollBy(0, pixels);
}

function next() {
  if (!isMarked(marks[at])) return show("Give it a mark first, or skip it with →.");
  if (at + 1 < marks.length) return go(at + 1);
  return marks.every(isMarked) ? save() : findUnmarked();
}

function findUnmarked() {
  const places = marks.map((_, n) => (at + 1 + n) % marks.length);
  const place = places.find((n) => !isMarked(marks[n]));
  if (place === undefined) return show("All are marked. S saves the file.");
  go(place);
}

function save() {
  saveFile();
  endTyping();
  const done = marks.filter(isMarked).length;
  show(`Saved ${done} of ${marks.length} as ${task.file}. Send it to the instructor.`);
}

const ACTIONS = {
  enter: next,
  arrowleft: () => go(at - 1),
  arrowright: () => go(at + 1),
  arrowdown: () => scrollAnswer(SCROLL_PIXELS),
  arrowup: () => scrollAnswer(-SCROLL_PIXELS),
  0: () => giveAllOrNone(false),
  a: () => giveAllOrNone(true),
  c: () => commentBox.focus(),
  m: findUnmarked,
  n: startScore,
  s: save,
  x: () => change({ got: null, score: null }),
  z: undo,
};

function actionWhileTyping(event, key, hasModifier) {
  if (key === "escape" || (key === "enter" && hasModifier)) {
    return () => {
      endTyping();
      show();
    };
  }
  const worksInTheScoreBox = ["enter", "arrowdown", "arrowup"].includes(key);
  return event.target === scoreBox && worksInTheScoreBox ? ACTIONS[key] : null;
}

function actionFor(event) {
  const key = event.key.toLowerCase();
  const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
  if ([scoreBox, commentBox].includes(event.target)) return actionWhileTyping(event, key, hasModifier);
  if (hasModifier) return key === "z" && !event.shiftKey ? undo : null;
  if (key === "enter" && event.target.matches("button, a, summary")) return null;
  if (!question().items.length && /^[\d.,]$/.test(key)) {
    startScore(); // and the browser types the key there
    return null;
  }
  // By its place, since some keyboards need Shift for a digit.
  const digit = /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1];
  if (digit && !key.startsWith("arrow") && question().items.length >= Math.max(digit, 1)) {
    return digit === "0" ? ACTIONS[0] : () => toggleItem(digit - 1);
  }
  const reused = key.length === 1 && offered[COMMENT_KEYS.indexOf(key)];
  return reused ? () => toggleComment(reused) : ACTIONS[key];
}

document.addEventListener("keydown", (event) => {
  const action = !event.isComposing && actionFor(event);
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || event.key.startsWith("Arrow")) action();
});
for (const button of document.querySelectorAll("[data-key]")) {
  button.onclick = (event) => {
    if (event.detail) endTyping(); // after a mouse click, Enter must not press the button again
    ACTIONS[button.dataset.key]();
  };
}
for (const box of document.querySelectorAll("[data-item]")) {
  box.onchange = () => toggleItem(Number(box.dataset.item));
}
scoreBox.oninput = typeScore;
commentBox.onfocus = startComment;
commentBox.oninput = () => change({ comment: commentBox.value.trim() }, true);
for (const box of [scoreBox, commentBox]) {
  box.onblur = () => {
    if (document.activeElement !== box) isMidTyping = false; // it still is, behind another window
  };
}
byId("continue").onclick = () => byId("open").click();
byId("open").onchange = (event) =>
  readFile(event.target.files[0]).then(
    () => go(at),
    () => show("That file was not saved from this marker's page."),
  );
// The same page in another tab has changed a mark.
addEventListener("storage", (event) => {
  const n = task.answers.findIndex((answer) => keyOf(answer) === event.key);
  if (n < 0) return;
  marks[n] = fitting(task.answers[n], JSON.parse(event.newValue));
  show();
});
go(at);
