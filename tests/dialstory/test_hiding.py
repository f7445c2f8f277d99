from random import Random

import pytest

from dialstory.builder import DialStory
from dialstory.labelling.tags import NOBODY
from dialstory.learned import hiding
from dialstory.learned.scenes import Scene


def row(story, *names, speakers=()):
    return {"book_id": "own", "story": story, "aliases": [[name] for name in names], "speakers": speakers}


class Always(Random):
    def random(self):
        return 0.5


def altered(monkeypatch, one, **shares):
    for name, share in ({"MOST_HIDDEN": 2, "DELETED": 0, "PRONOUN": 1, "NARRATED": 0} | shares).items():
        monkeypatch.setattr(hiding, f"_{name}", share)
    return hiding.harder(hiding.lessons([one])[0], Always())


@pytest.mark.parametrize(
    ("told", "deleted", "reworded"),
    [
        ('"Go home," said poor Emma.', '"Go home."', '"Go home," said she.'),
        ('"Go home," said Emma, "and rest."', '"Go home, and rest."', '"Go home," said she, "and rest."'),
        ('"Go home," Emma said. "Rest."', '"Go home. Rest."', '"Go home," she said. "Rest."'),
        ('"Go?" said Emma to Mr. Odo. Rain fell.', '"Go?" Rain fell.', '"Go?" said she to Mr. Odo. Rain fell.'),
        ('Rain fell. Emma said, "Go home."', 'Rain fell. "Go home."', 'Rain fell. She said, "Go home."'),
    ],
)
def test_a_hidden_tag_leaves_plain_prose_and_its_label(monkeypatch, told, deleted, reworded):
    opening = "Emma came in.\n\n"
    for share, expected in ((1, deleted), (0, reworded)):
        scene, labels = altered(monkeypatch, row(opening + told, "Emma"), DELETED=share)
        assert scene.text == opening + expected
        assert labels == {scene.text.index("Go"): 0}


def test_chinese_turns_get_a_line_each(monkeypatch):
    story = "寶玉和黛玉來了。寶玉笑道：「你好。」黛玉道：「不好。」"
    scene, labels = altered(monkeypatch, row(story, "寶玉", "黛玉"), DELETED=1)
    assert scene.text == "寶玉和黛玉來了。\n\n「你好。」\n\n「不好。」"
    assert labels == {scene.text.index("你"): 0, scene.text.index("不"): 1}


def test_a_speaker_who_is_no_longer_named_is_somebody_else(monkeypatch):
    scene, labels = altered(monkeypatch, row('"Go, Tom," said Emma.\n\n"No," said Tom.', "Emma", "Tom"), DELETED=1)
    assert scene.aliases == [["Tom"]]
    assert labels == {1: NOBODY, scene.text.index("No"): 0}
    assert 1 not in scene.asked


def test_an_addressed_speaker_becomes_the_narrator(monkeypatch):
    story = 'Emma took Tom\'s hat from Tom.\n\n"Go, Tom," said Emma.\n\n"No," said Tom.'
    scene, labels = altered(monkeypatch, row(story, "Emma", "Tom"), MOST_HIDDEN=0, NARRATED=1)
    assert scene.text == 'Emma took my hat from me.\n\n"Go, Tom," said Emma.\n\n"No," said I.'
    assert list(labels.values()) == [0, 1]


def test_a_gender_is_learned_from_the_books_other_stories():
    rows = [
        row('"Go," said Zorn.', "Zorn"),
        row('Zorn rose.\n\nRain fell.\n\n[MASK]"Go," she said.', "Zorn", speakers=[0]),
    ]
    first = hiding.lessons(rows)[0]
    assert (first.scene.genders, first.genders) == (["unknown"], ["female"])


def test_titles_and_given_names_tell_a_gender():
    scene = Scene.of(row("Mrs. Zorn, Tom and Quill came.", "Mrs. Zorn", "Tom", "Quill"))
    assert scene.genders == ["female", "male", "unknown"]


def test_labels_stay_with_their_turns():
    for lesson in hiding.lessons(DialStory("DialSpk", "sample").rows("test")):
        for seed in range(5):
            scene, labels = hiding.harder(lesson, Random(seed))
            for (old, was), (new, who) in zip(lesson.labels.items(), labels.items(), strict=True):
                assert scene.text[new : new + 2] == lesson.scene.text[old : old + 2]
                assert who == NOBODY or scene.aliases[who] == lesson.scene.aliases[was]
