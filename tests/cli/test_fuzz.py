"""Whatever is typed into a parser of ours gives an answer or a message."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tuiyan import lessons
from tuiyan.core.errors import InputError
from tuiyan.files import Source

TASKS = {
    "basics": "slope matrix queues",
    "search": "route maze",
    "games": "tree matrix",
    "neural": "boolean graph backprop conv count rnn",
    "vision": "boxes",
    "text": "ngram beam",
    "rl": "chain solve episode",
}
SCRAPS = ["", "0", "-1", "1e309", "nan", "9" * 20, "1/0", *' \n\t,，;；()[]²中a=:-.|"*^']
SPLICES = st.lists(
    st.tuples(st.floats(0, 1), st.sampled_from([0, 1, 5, 10**6]), st.sampled_from(SCRAPS)), min_size=1, max_size=3
)


@pytest.mark.parametrize("task", [f"{chapter} {name}" for chapter, names in TASKS.items() for name in names.split()])
@settings(max_examples=25)
@given(data=st.data())
def test_a_spoiled_example(task, data):
    lesson = lessons.find(*task.split())
    typed = {name: getattr(each, "text", each) for name, each in lesson.example("en").items()}
    field = data.draw(
        st.sampled_from(
            [each for each in lesson.fields.values() if each.name in typed or (each.kind == "text" and each.default)]
        )
    )
    text = typed.get(field.name, field.default)
    for share, length, scrap in data.draw(SPLICES):
        text = text[: (at := int(share * len(text)))] + scrap + text[at + length :]
    try:
        values = {
            name: Source("", each.encode()) if lesson.fields[name].kind == "file" else lesson.fields[name].read(each)
            for name, each in (typed | {field.name: text}).items()
            if each
        }
        told = lesson.run(**values, record=True).working.render()
    except InputError as error:
        told = str(error)
    assert told
