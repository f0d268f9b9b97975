"""A script's reply, as a model reads it."""

from horizon._wire.script_text import diff_by_names, short_output, snapshot_by_names
from horizon.client import render


def test_a_control_keeps_its_ref_only_if_its_name_would_not_find_it():
    snapshot = "\n".join(
        [
            'textbox "Title" [ref=e1] [focused] value="[hover] [ref=e9]"',
            'button "Delete" [ref=e2]',
            'button "☆" [ref=e3]',
            'link "One" [ref=e4]',
            'link "Two" [ref=e5]',
            'link "Three" [ref=e6] [selected]',
        ]
    )
    assert snapshot_by_names(snapshot, ["delete"]).split("\n") == [
        'textbox "Title" value="[hover] [ref=e9]"',
        'button "Delete" [ref=e2]',
        'button "☆" [ref=e3]',
        'link "One" "Two"',
        'link "Three" [selected]',
    ]


def test_a_control_that_only_got_a_new_ref_is_no_news_but_a_new_order_is():
    assert diff_by_names('-button "Save" [ref=e1]\n+button "Save" [ref=e2] [focused]\n+"Done"', []) == '+"Done"'
    swapped = '-link "A" [ref=e1]\n-link "B" [ref=e2]\n+link "B" [ref=e3]\n+link "A" [ref=e4]'
    assert '+link "B" "A"' in diff_by_names(swapped, [])


def test_printed_text_stays_as_it_is_but_for_a_long_snapshot():
    few, many = ("\n".join(f'option "No. {n}" [ref=e{n}]' for n in range(count)) for count in (3, 9))
    assert short_output(f"{few}\n  a  b\n", []) == f"{few}\n  a  b"
    assert short_output(f'{many}\n"To"\n"Ada"', ["no. 8"]).split("\n") == [
        "option " + " ".join(f'"No. {n}"' for n in range(8)),
        'option "No. 8" [ref=e8]',
        '"To" "Ada"',
    ]


def test_output_stands_inside_the_envelope():
    head, opening, _, *body, closing = render({"state": "done", "page": {"output": "a\n", "diff": '+"b"'}}).split("\n")
    assert head == '{"state":"done"}' and opening.startswith("<untrusted-page") and closing.startswith("</untrusted")
    assert body == ["a", "(end of output)", '+"b"']
