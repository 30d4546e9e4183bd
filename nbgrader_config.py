"""nbgrader's settings for a marginlab course."""

c = get_config()  # noqa: F821

c.CourseDirectory.source_directory = "solutions"
c.CourseDirectory.release_directory = "notebooks"
# A lesson's .md holds the model answers, and nbgrader copies whatever is not listed here.
c.CourseDirectory.ignore = [".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback", "*.md"]

# `nbgrader autograde` and Formgrader's button run students' code in marginlab's sandbox.
c.Autograde.exporter_class = "marginlab_grader.nbgrader_hooks.Grade"
c.Autograde.sanitize_preprocessors = ["marginlab_grader.nbgrader_hooks.RunNothing"]
c.Autograde.autograde_preprocessors = []
# Generating a lesson again keeps its manual marks, even if its cells have changed.
c.GenerateAssignment.preprocessors = ["marginlab_grader.nbgrader_hooks.ReleaseAndReconcile"]
# nbgrader's other commands take marginlab's way too, or say which to use.
c.GenerateFeedback.exporter_class = "marginlab_grader.nbgrader_hooks.WriteFeedback"
c.ZipCollectApp.extractor_plugin = "marginlab_grader.nbgrader_hooks.NoZipCollect"
c.ExportApp.plugin_class = "marginlab_grader.nbgrader_hooks.NoExport"
# This adapts the exchange and Formgrader.
import marginlab_grader.in_nbgrader  # noqa: E402, F401
