"""`marginlab grade` on 100 submissions of lesson 1, beside stock nbgrader on a sample of them."""

from tests.benchmarks.measuring import handed_in, header, new_course, row, time_command
from tests.support.courses import STOCK_CONFIG
from tests.support.notebooks import LESSON

SIZE, SAMPLE, TARGET = 100, 20, 30


def measure(folder):
    ours, stock = (new_course("marginlab", folder / name) for name in ("ours", "stock"))
    (stock.root / "nbgrader_config.py").write_text(STOCK_CONFIG)
    handed_in(ours, LESSON, SIZE)
    handed_in(stock, LESSON, SAMPLE)
    now = time_command(ours, "marginlab", "grade")[0]
    # The second run finds nothing to do, which gives the start-up. That is counted once.
    whole, start_up = (time_command(stock, "nbgrader", "autograde", LESSON)[0] for _ in range(2))
    scaled = start_up + (whole - start_up) * SIZE / SAMPLE
    header("marginlab, 100", f"stock, {SAMPLE}", "stock, scaled to 100", "ratio")
    row(f"{now:.1f} s", f"{whole:.0f} s", f"{scaled:.0f} s", f"{scaled / now:.0f}")
    yield f"{TARGET} times stock", scaled / now >= TARGET
