"""A stand-in for Canvas on this machine. It behaves as canvas-lms's source does.

The rules come from its Assignment (grade_student, save_grade_to_submission, group_students),
Submission (score_missing), SubmissionsApiController#update and Api::V1's JSON.
One server is the API, and a second, on another port, is the store of files.
"""

import json
import re
import threading
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qs, urlencode, urlsplit

TOKEN = "a-simulated-token"
TEACHER, CATEGORY, DUE = 99, 70, "2026-03-01T17:00:00Z"
PAGE = 2  # whatever per_page asks for
ASSIGNMENT = "/api/v1/courses/1/assignments/5"


class StandIn:
    def __init__(self):
        self.assignment = {"id": 5, "course_id": 1, "name": "hw1", "points_possible": 20.0}
        self.assignment |= {"due_at": DUE, "group_category_id": CATEGORY}
        self.groups = {}  # their present members
        self.section = None  # the users that the token sees, if it is limited to a section
        self.users, self.submissions, self.files, self.numbers = [], {}, {}, count(9001)
        self.faults = []  # a method, a pattern of paths, and what goes wrong once
        self.requests, self.tokens_at_the_store, self.confirmed = [], [], set()
        self.next_page_at, self._closing = None, threading.Event()
        self._servers = [self._serve(self._api), self._serve(self._store)]
        self.site, self.store = (f"http://127.0.0.1:{s.server_port}" for s in self._servers)

    def close(self):
        self._closing.set()
        for server in self._servers:
            server.shutdown()
            server.server_close()

    def enrol(self, user):
        self.users.append({"id": user, "name": f"Sim {user}", "login_id": f"u{user}"})
        self.submissions[user] = {
            **{"user_id": user, "assignment_id": 5, "submitted_at": None, "attempt": None},
            **{"entered_score": None, "grader_id": None, "excused": None},
            **{"cached_due_date": DUE, "late_policy_status": None, "group": {"id": None}},
            **{"submission_history": [], "submission_comments": []},
        }

    def hand_in(self, user, time, content, **helpers):
        """It is handed in for everyone who is in the user's group now."""
        files = []
        for name, its_content in ({"x.ipynb": content} | helpers).items() if content else ():
            self.files[number := next(self.numbers)] = its_content
            files.append({"id": number, "display_name": name, "url": f"{self.site}/files/{number}"})
        group, members = self._group_of(user)
        for submission in map(self.submissions.get, members):
            attempt = {"attempt": len(submission["submission_history"]) + 1, "attachments": files}
            attempt["submitted_at"] = f"2026-{time}:00Z"
            submission["submission_history"].append(attempt)
            submission |= attempt | {"group": group}

    def mark_by_hand(self, user, score):
        self.submissions[user] |= {"entered_score": score, "grader_id": TEACHER}

    def apply_the_missing_policy(self):
        for submission in self.submissions.values():
            if submission["submitted_at"] is None and submission["entered_score"] is None:
                submission["entered_score"] = 0.0

    def _group_of(self, user):
        for number, members in self.groups.items():
            if user in members:
                return {"id": number, "name": f"Team {number}"}, members
        return {"id": None}, [user]

    def scores(self):
        return [self._shown(each)["score"] for each in self.submissions.values()]

    def comments(self):
        return [len(each["submission_comments"]) for each in self.submissions.values()]

    def _shown(self, submission):
        """This course deducts 3 points from late work."""

        def is_late(attempt):
            if submission["late_policy_status"] or submission["excused"]:
                return submission["late_policy_status"] == "late"
            return (attempt["submitted_at"] or "") > submission["cached_due_date"]

        history = [each | {"late": is_late(each)} for each in submission["submission_history"]]
        late, score = is_late(submission), submission["entered_score"]
        shown = {"late": late, "score": score and score - 3 * late, "submission_history": history}
        return submission | shown

    def _api(self, method, path, query, headers, body):
        if headers.get("Authorization") != f"Bearer {TOKEN}":
            return 401, {"errors": []}, {"WWW-Authenticate": "Bearer"}
        seen = [user for user in self.users if user["id"] in (self.section or self.submissions)]
        groups = [{"id": n, "group_category_id": CATEGORY} for n in self.groups]
        lists = {
            "/api/v1/courses/1/assignments": [{"id": 4, "name": "hw1 quiz"}, self.assignment],
            "/api/v1/courses/1/search_users": seen,
            "/api/v1/courses/1/groups": [{"id": 1, "group_category_id": CATEGORY + 1}, *groups],
            f"{ASSIGNMENT}/submissions": [
                self._included(self.submissions[user["id"]], query) for user in seen
            ],
        }
        for number, members in self.groups.items():
            lists[f"/api/v1/groups/{number}/users"] = [{"id": user} for user in members]
        if path == "/api/v1/courses/1":
            role = {"type": "ta", "limit_privileges_to_course_section": bool(self.section)}
            course = {"id": 1, "name": "Simulated", "enrollments": [role]}
            if "total_students" in query.get("include[]", []):
                course["total_students"] = len(self.users)
            return 200, course, {}
        if path in lists:
            page = int(query.get("page", [1])[0])
            following = urlencode(query | {"page": [page + 1]}, doseq=True)
            link = {"Link": f'<{self.next_page_at or self.site}{path}?{following}>; rel="next"'}
            more = page * PAGE < len(lists[path])
            return 200, lists[path][(page - 1) * PAGE : page * PAGE], link if more else {}
        if path.startswith("/files/"):
            return 302, b"", {"Location": self.store + path}
        if found := re.fullmatch(r"/api/v1/files/(\d+)/create_success", path):
            self.confirmed.add(int(found[1]))
            return 200, {"id": int(found[1])}, {}
        if re.fullmatch(rf"{ASSIGNMENT}/submissions/\d+/comments/files", path):
            return 200, {"upload_url": f"{self.store}/upload", "upload_params": {"key": "k"}}, {}
        if found := re.fullmatch(rf"{ASSIGNMENT}/submissions/(\d+)", path):
            submission = self.submissions[int(found[1])]
            if method == "PUT":
                self._edit(submission, {k: v[0] for k, v in parse_qs(body.decode()).items()})
            return 200, self._included(submission, query), {}
        return 404, {"errors": []}, {}

    def _included(self, submission, query):
        optional = {"submission_history", "submission_comments", "group"}
        left_out = optional - set(query.get("include[]", []))
        return {key: each for key, each in self._shown(submission).items() if key not in left_out}

    def _edit(self, submission, form):
        grade, excuse = form.get("submission[posted_grade]"), "submission[excuse]" in form
        group, members = self._group_of(submission["user_id"])
        if excuse or self.assignment.get("grade_group_students_individually"):
            members = [submission["user_id"]]
        for each in map(self.submissions.get, members):
            if (grade or excuse) and (each is submission or not each["excused"]):
                each |= {"entered_score": grade and float(grade), "excused": excuse}
                each |= {"grader_id": TEACHER, "group": group}
            if status := form.get("submission[late_policy_status]"):
                each |= {"late_policy_status": status, "grader_id": TEACHER}
        if text := form.get("comment[text_comment]"):
            assert (file := int(form["comment[file_ids][]"])) in self.confirmed
            comment = {"id": next(self.numbers), "comment": text, "attachments": [{"id": file}]}
            comment["attempt"] = int(form.get("comment[attempt]", 0)) or None
            submission["submission_comments"].append(comment)

    def _store(self, method, path, query, headers, body):
        self.tokens_at_the_store.append(headers.get("Authorization"))
        if method == "GET":
            content = self.files.get(int(path.rpartition("/")[2]))
            return 200 if content else 404, content or b"", {}
        form = message_from_bytes(f"Content-Type: {headers['Content-Type']}\n\n".encode() + body)
        key, file = form.get_payload()
        assert (key.get_payload(), file.get_param("name", header="content-disposition")) == (
            "k",
            "file",
        )
        self.files[number := next(self.numbers)] = file.get_payload(decode=True)
        return 301, b"", {"Location": f"{self.site}/api/v1/files/{number}/create_success"}

    def _with_faults(self, answer, method, path, *request):
        """None, for a request that gets no answer."""
        self.requests.append((method, path))
        fault = next((f for f in self.faults if f[0] == method and re.search(f[1], path)), None)
        if fault is None:
            return answer(method, path, *request)
        self.faults.remove(fault)
        if fault[2] == "lands, then hangs":
            answer(method, path, *request)
        if "hangs" in str(fault[2]):
            self._closing.wait()
            return None
        return fault[2], b"403 Forbidden (Rate Limit Exceeded)" if fault[2] == 403 else b"", {}

    def _serve(self, answer):
        stand_in = self

        class Handler(BaseHTTPRequestHandler):
            def reply(self):
                url, body = (
                    urlsplit(self.path),
                    self.rfile.read(int(self.headers["Content-Length"] or 0)),
                )
                request = self.command, url.path, parse_qs(url.query), self.headers, body
                if answered := stand_in._with_faults(answer, *request):
                    status, content, headers = answered
                    content = (
                        content if isinstance(content, bytes) else json.dumps(content).encode()
                    )
                    self.send_response(status)
                    for name, value in (headers | {"Content-Length": len(content)}).items():
                        self.send_header(name, str(value))
                    self.end_headers()
                    self.wfile.write(content)

            do_GET = do_PUT = do_POST = reply

            def log_message(self, *arguments):
                pass

        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        return server
