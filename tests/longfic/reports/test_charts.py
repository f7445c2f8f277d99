import re
from xml.etree import ElementTree

import matplotlib

from longfic.reports.charts import line_chart
from longfic.reports.contents import Section
from longfic.reports.tables import Table
from longfic.reports.writing import write_page

NAME = r"<b>$\frac$ 模型"
KEYS = ("model", "context", "tokens", "score", "ci_low", "ci_high")
RUNS = [
    (NAME, "closed-book", 0, 0.1, 0.05, 0.2),
    (NAME, "head:500", 500, 0.3, None, None),
    (NAME, "retrieve:500", 480, 0.5, 0.4, 0.6),
    (NAME, "full", 90_000, 0.7, 0.6, 0.8),
]
LENGTHS = Table("Lengths", [dict(zip(KEYS, run, strict=True)) for run in RUNS], chance=0.1)


def test_the_chart_is_the_same_each_time_with_text_as_text_and_nothing_from_outside():
    chart = line_chart(LENGTHS)
    with matplotlib.rc_context({"text.usetex": True, "lines.linewidth": 9}):
        assert line_chart(LENGTHS) == chart
    texts = {each.text for each in ElementTree.fromstring(chart.svg).findall(".//{*}text")}
    assert {"closed-book", "chance", "100", "100,000", "80", "score, per cent"} <= texts
    assert set(re.findall(r'(?:href="|url\()(.)', chart.svg)) == {"#"}
    assert [name for name, _, _ in chart.legend] == [f"{NAME}, head", f"{NAME}, retrieve"]


def test_a_models_name_stays_text_in_the_legend(tmp_path):
    write_page([Section("Runs", [LENGTHS], [], LENGTHS)], tmp_path / "page.html")
    assert r"&lt;b&gt;$\frac$ 模型, retrieve</span>" in (tmp_path / "page.html").read_text("utf-8")


def test_a_single_length_stands_in_the_middle():
    only = {"run": "mine", "length": "8k", "accuracy": 0.3, "ci_low": 0.2, "ci_high": 0.4}
    texts = ElementTree.fromstring(line_chart(Table("Lengths", [only])).svg).findall(".//{*}text")
    across = {each.text: each.get("x") for each in texts}
    assert across["8k"] == across["length of the text, in tokens"]
