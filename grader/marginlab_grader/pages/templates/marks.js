// The marks that a marker has given: kept in the browser, undone, saved to a file and read back.

// A slot's id is random, so another course's marks for the same lesson never share a key.
const keyOf = (answer) => ["marginlab", task.marker, answer.answer, answer.slots[0]].join(" ");
const isMarked = (mark) => mark.got !== null || mark.score !== null;
const wordingOf = (question) => JSON.stringify(question.items.map((item) => item[1]));

let isKept = true;
let hasUnsaved = false;
const marks = task.answers.map((answer) => fitting(answer, JSON.parse(recall(keyOf(answer)))));
const undoable = []; // the place of each changed mark, and what the mark was before

function recall(key) {
  try {
    return localStorage.getItem(key);
  } catch {
    isKept = false;
    return null;
  }
}

function keep(key, value) {
  try {
    localStorage.setItem(key, value);
  } catch {
    isKept = false;
  }
}

// A mark from before the rubric was changed does not say what its ticks were for.
function fitting(answer, mark) {
  const question = task.questions[answer.question];
  const rubric = wordingOf(question);
  if (mark?.rubric === rubric && (mark.score === null || mark.points === question.points)) {
    return mark;
  }
  const comment = mark?.comment ?? answer.comment;
  return { got: null, score: null, comment, rubric, points: question.points };
}

function setMark(place, fields) {
  const answer = task.answers[place];
  const { points } = task.questions[answer.question];
  marks[place] = { ...marks[place], ...fields, points, time: new Date().toISOString() };
  keep(keyOf(answer), JSON.stringify(marks[place]));
  hasUnsaved = true;
}

// Whatever the marker touched is saved, so a comment needs no mark, and a mark can be taken back.
function saveFile() {
  const { answers, file, ...about } = task;
  const touched = answers.map((answer, n) => ({ ...answer, ...marks[n] })).filter((each) => each.time);
  const text = JSON.stringify({ ...about, marks: touched.map(({ rubric, points, ...mark }) => mark) });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  link.download = file;
  link.click();
  hasUnsaved = false;
}

// Of the file's mark and the browser's, the later one stays.
async function readFile(file) {
  const saved = JSON.parse(await file.text());
  if (saved.marker !== task.marker || saved.lesson !== task.lesson) throw new Error();
  const theirs = new Map(saved.marks.map((mark) => [keyOf(mark), mark]));
  task.answers.forEach((answer, n) => {
    const mark = theirs.get(keyOf(answer));
    if (!mark || mark.time < (marks[n].time ?? "")) return;
    const asked = saved.questions[answer.question];
    const { got, score, comment, time } = mark;
    marks[n] = fitting(answer, { got, score, comment, time, rubric: wordingOf(asked), points: asked.points });
    keep(keyOf(answer), JSON.stringify(marks[n]));
  });
}

addEventListener("beforeunload", (event) => {
  if (hasUnsaved && !isKept) event.preventDefault();
});
