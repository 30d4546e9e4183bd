"""Where each file that marginlab writes is uploaded, and in which order."""

MOODLES_BOX = (
    "Allow updating records that have been modified more recently in Moodle than in the spreadsheet"
)
IF_THE_ZIP_WENT_FIRST = (
    f'If the feedback zip went first, Moodle imports no marks unless you tick "{MOODLES_BOX}".'
)
AGAIN_IN_MOODLE = f'To change a mark that Moodle has already, tick "{MOODLES_BOX}".'
FOR_NO_LMS = "This table is for you. For an LMS, export with --format SYSTEM --sheet FILE."

WHERE_MARKS_GO = {
    "csv": FOR_NO_LMS,
    "term": FOR_NO_LMS,
    "moodle": (
        "Upload it first, before any feedback zip: in the assignment's submissions, choose Upload "
        f"grading worksheet. {IF_THE_ZIP_WENT_FIRST}"
    ),
    "canvas": "Upload it in Canvas's Grades, with Import, before or after any feedback zip.",
    "blackboard": ("Upload it in Blackboard's Grade Centre, with Work Offline and Upload."),
    "brightspace": (
        "Upload any feedback zip first, since students see the marks at once. Then upload this in "
        "Brightspace's Grades, with Import."
    ),
}
WHERE_FEEDBACK_GOES = {
    "Moodle": (
        "Upload the worksheet with the marks first. Then, in the assignment's "
        f"submissions, choose Upload multiple feedback files in a zip. {IF_THE_ZIP_WENT_FIRST}"
    ),
    "Brightspace": (
        "Upload it first, with Add Feedback Files in Brightspace's assignment. Then import the "
        "marks."
    ),
    "Canvas": (
        "Upload it with Re-Upload Submissions in Canvas's assignment, before or after the marks."
    ),
}
