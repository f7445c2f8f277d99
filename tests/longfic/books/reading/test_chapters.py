import pytest

from longfic.books.reading.chapters import find_chapters

PROSE = "The ferry was late again. " * 50


def titles(*paragraphs):
    return [chapter.title for chapter in find_chapters(paragraphs)]


@pytest.mark.parametrize(
    "headings",
    [
        ["Chapter 1", "Chapter 2"],
        ["CHAPTER THE FIRST", "CHAPTER TWENTY-ONE. Rain"],
        ["I.", "II."],
        ["1. The Ferry", "2. The Quay"],
        ["Prologue", "One", "Two", "EPILOGUE"],
        ["PART I", "PART II"],
        ["第一回 渡口", "第二回 碼頭"],
        ["序章", "第1章渡口", "正文 第两百章 码头", "第一卷 河 第0203章、你好，河", "番外一 旧事"],
        ["CHAPITRE PREMIER", "Chapitre vingt et unième. Le quai", "Épilogue"],
        ["Erstes Kapitel. Die Fähre", "2. Kapitel", "Kapitel drei"],
        ["Prólogo", "CAPÍTULO PRIMERO", "Capítulo décimo tercero: El muelle"],
        ["Глава первая", "ГЛАВА II. Паром", "Глава двадцать третья", "Эпилог"],
        ["Часть первая", "Часть вторая"],
    ],
)
def test_heading_styles(headings):
    assert titles(*(text for heading in headings for text in (heading, PROSE))) == headings


def test_sentences_and_sections_are_not_chapters():
    assert titles("Chapter 3 was dull.", PROSE, "Chapter 4 was worse.", PROSE) == []
    assert titles("Chapter 1", "I", PROSE, "II", PROSE, "Chapter 2", PROSE) == ["Chapter 1", "Chapter 2"]


@pytest.mark.parametrize(
    "sentence",
    ["Глава семьи молчал.", "Глава 3 была скучной.", "第二回合开始！", "第三章写完了。", "第五回轮到他，他说："],
)
def test_sentences_in_other_languages_are_not_chapters(sentence):
    assert titles(sentence, PROSE, sentence, PROSE) == []


def test_a_part_heading_opens_its_first_chapter_and_titles_are_joined():
    paragraphs = ["BOOK I", "Chapter 1", "The Ferry", PROSE, "BOOK II", "Chapter 1", "Conclusion", PROSE]
    first, second = find_chapters(paragraphs)
    assert (first.title, second.title) == ("Chapter 1 The Ferry", "Chapter 1 Conclusion")
    assert "\n\n".join(paragraphs)[second.start : second.end] == "\n\n".join(paragraphs[4:])


def test_long_text_before_the_first_heading_is_an_untitled_chapter():
    assert titles(PROSE, "I", PROSE, "II", PROSE) == ["", "I", "II"]
