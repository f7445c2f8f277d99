import pytest

from longfic.books.reading.language import language_of

TEXTS = {
    "en": "The keeper opened the gates and the barge went slowly down the river, as it had done every day that year.",
    "fr": "L’éclusier ouvrit les portes et la péniche descendit lentement la rivière, comme tous les jours de l’année.",
    "de": "Der Wärter öffnete die Tore, und der Kahn fuhr langsam den Fluss hinunter, wie an jedem Tag in diesem Jahr.",
    "es": "El guarda abrió las puertas y la barca bajó despacio por el río, como lo hacía todos los días de aquel año. "
    "Nadie la esperaba en el puerto, y la mujer que iba en ella no quiso decir su nombre.",
    "ru": "Сторож открыл ворота, и баржа медленно пошла вниз по реке, как это было каждый день в том году.",
    "zh": "看闸的人打开了闸门，那条船慢慢地顺流而下，和那一年的每一天一样。",
    "ja": "番人が門を開けると、船はその年の毎日と同じように、ゆっくりと川を下っていった。",
}


@pytest.mark.parametrize("code", TEXTS)
def test_an_undeclared_language_is_detected(code):
    assert language_of(TEXTS[code]) == language_of(TEXTS[code], "und") == code


@pytest.mark.parametrize("text", ["Bo rowed.", "“Hi,” said Anna. “Hello,” said Ben. " * 50, "1 2 3"])
def test_too_few_words_are_taken_for_english(text):
    assert language_of(text) == "en"


@pytest.mark.parametrize("declared", ["fr", "fr-CA", "FR_fr", "fre", "French"])
def test_a_declared_language_is_obeyed(declared):
    assert language_of(TEXTS["en"], declared) == "fr"


def test_chinese_that_a_converter_called_english():
    assert language_of(TEXTS["zh"], "en") == "zh"
