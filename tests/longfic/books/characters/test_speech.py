import pytest
from hypothesis import given
from hypothesis import strategies as st

from longfic.books.book import Book
from longfic.books.characters.speech import find_turns
from longfic.books.reading.opening import read_book


def said(*paragraphs):
    text = "\n\n".join(paragraphs)
    return [text[turn.start : turn.end] for turn in find_turns(Book("test", "", text))]


@pytest.mark.parametrize("marks", ["“”", '""', "‘’", "''", "«»", "»«", "„“", "「」"])
def test_every_kind_of_mark(marks):
    paragraphs = ["<Where is it?> asked Ida.", "<Gone,> said Odo, <and it won't come back.> He wept.", "It rained."]
    marked = [paragraph.translate(str.maketrans("<>", marks)) for paragraph in paragraphs]
    assert said(*marked) == ["Where is it?", "Gone,", "and it won't come back."]


def test_single_marks_beside_apostrophes():
    assert said(
        "'I'm feedin' the boys' dogs, an' 'tis late,' said Odo's aunt. The girls' door shut.", "''Tis so.'"
    ) == [
        "I'm feedin' the boys' dogs, an' 'tis late,",
        "'Tis so.",
    ]


@pytest.mark.parametrize(
    ("paragraph", "turns"),
    [
        ("—Come down, Odo said. The tide is out.", ["Come down,", "The tide is out."]),
        ("—Is it? asked Ida, turning round.", ["Is it?"]),
        ("-- Viens, dit-elle, il est tard.", ["Viens,", "il est tard."]),
        ("— Il est tard ? lui demanda Odon.", ["Il est tard ?"]),
        ("— Non, dit Jeanne. »", ["Non,"]),
        ("— Jamais ! hurla Odon. Va-t’en. »", ["Jamais !", "Va-t’en."]),
        ("— Déjà ? s’étonna-t-elle.", ["Déjà ?"]),
        ("— Alors, viendra-t-il demain ?", ["Alors, viendra-t-il demain ?"]),
        ("—Not yet, wheezed Odo.", ["Not yet,"]),
        ("« Vous partez ? lui demanda Odon Marais.", ["Vous partez ?"]),
        ("« Viens, dit-elle, il est tard. »", ["Viens,", "il est tard."]),
        ("--Ven aquí--dijo Nela--. Es tarde.", ["Ven aquí", "Es tarde."]),
    ],
)
def test_dashes(paragraph, turns):
    assert said(paragraph, "—No.") == [*turns, "No."]


def test_speech_over_paragraphs():
    book = Book("test", "", '"It began in May.\n\n"It ended in June," she said.\n\n"So soon?"')
    assert [turn.continued for turn in find_turns(book)] == [False, True, False]
    assert said(book.text) == ["It began in May.", "It ended in June,", "So soon?"]


@pytest.mark.parametrize("stray", ['A plank 6" wide lay there.', 'He said " and stopped', "It was over.”", "“Never"])
def test_a_stray_mark_stays_in_its_paragraph(stray):
    assert said('"One."', stray, '"Two," she said. It rained.', "It cleared.", '"Three."')[-2:] == ["Two,", "Three."]


def test_names_and_titles_are_not_speech():
    assert said('They called him "Boots," and he read "The Tide Tables" daily.', '"Boots" was no name for a man.') == []
    assert said('She whispered "Boots!" and ran.') == ["Boots!"]


@pytest.mark.parametrize(
    "rest",
    [
        "who went by the name “Sprat.”",
        "whom the village called “Red Finch.”",
        "known to the whole coast as “The Terror of the Seven Seas.”",
        "whose nickname was “old leather-lungs.”",
        "or, as he was called, “Sprat.”",
        "the mate of the “Mary Jane.”",
    ],
)
def test_a_nickname_that_ends_a_sentence_is_not_speech(rest):
    assert said(f"“The river is up,” said Tobias, {rest}") == ["The river is up,"]


@pytest.mark.parametrize(
    "paragraphs",
    [
        ["“He is late,” thought Ida, “as he always is.”"],
        ["“Is he lost?” Mrs. Marsh asked herself."],
        ["Ida said to herself, “He is late.”"],
        ["“Come on Friday,” she wrote. “Bring the net.”"],
        ["The letter ran as follows:", "“The boat is sold.", "“So is the net.”"],
        ["“Dear Odo,—The boat is sold.", "“Yours, Ida.”"],
        ["张三心中想道：“他怎么还不来？”"],
        ["拆开看时，书曰：「船已卖了。」"],
    ],
)
def test_thoughts_and_letters_are_not_speech(paragraphs):
    assert said(*paragraphs, "“Well?” said Odo.") == ["Well?"]


def test_speech_beside_thought_is_speech():
    assert said("“I will go.” She thought a while. “No, I will stay.”") == ["I will go.", "No, I will stay."]
    assert said("“He is late,” thought Ida. Then she called out, “Odo!”") == ["Odo!"]
    assert said("张三想道：“怪了。”李四道：“请坐。”") == ["请坐。"]
    assert said(f"表曰：“请坐。”遂上表曰：“{'臣闻天下大乱，' * 5}”") == ["请坐。"]


def test_inner_quotations_stay_inside():
    assert said("“He cried ‘Stop!’ and “Thief!” too,” said Ida.") == ["He cried ‘Stop!’ and “Thief!” too,"]


def test_chinese_with_mixed_marks():
    assert said('张三道：“你来了？"李四笑道：“来了。”人称"铁牛"的便是他。') == ["你来了？", "来了。"]
    assert said("张三叫一声“不好”，李四笑道﹔“是。”谁知道“铁牛”来了。") == ["不好", "是。"]


@given(st.text(alphabet="“”\"‘’'«»「」—- \n.,?Aa道_", max_size=60))
def test_turns_are_in_order_and_inside_their_paragraphs(text):
    book, end = Book("test", "", text), 0
    for turn in find_turns(book):
        paragraph = book.paragraphs[turn.paragraph]
        assert max(end, paragraph.start) <= turn.start < turn.end <= paragraph.end
        end = turn.end


@pytest.mark.parametrize("book_id", ["24", "33", "11", "730", "4217", "14155", "17340", "23950", "5323"])
def test_each_style_in_the_catalog_gives_a_likely_share_of_speech(mirror, book_id):
    book = read_book(book_id)
    assert 0.1 < sum(turn.end - turn.start for turn in find_turns(book)) / len(book.text) < 0.7
