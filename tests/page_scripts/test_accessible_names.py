"""Names by the W3C's Accessible Name and Description Computation, and by HTML-AAM."""

NAME = """
import { nameOf } from "./aria/accessible_names.js";
import { roleOf } from "./aria/roles.js";
export const run = (target) => nameOf(target, roleOf(target));
"""


def test_the_sources_of_a_name_in_their_order(table):
    cases = [
        ("<button aria-labelledby=a aria-label=Label>Content</button><p id=a>Referenced</p>", "Referenced"),
        ("<button aria-labelledby=missing aria-label=Label>Content</button>", "Label"),
        ("<button aria-label=' ' title=Title>Content</button>", "Content"),
        ("<button title=Title></button>", "Title"),
        ("<input id=a aria-label=Label><label for=a>Native</label>", "Label"),
        ("<input id=a title=Title><label for=a>First</label><label for=a>Second</label>", "First Second"),
        ("<input title=Title placeholder=Placeholder>", "Title"),
        ("<input placeholder=Placeholder>", "Placeholder"),
        ("<input type=submit>", "Submit"),
        ("<input type=reset value=Clear>", "Clear"),
        ("<input type=image alt=Search>", "Search"),
        ("<fieldset><legend>Delivery</legend>Other words</fieldset>", "Delivery"),
        ("<table><caption>Prices</caption></table>", "Prices"),
        ("<svg><title>Chart</title></svg>", "Chart"),
        ("<nav>Home</nav>", ""),
    ]
    table(NAME, cases)


def test_references(table):
    cases = [
        ("<input aria-labelledby='b a'><p id=a>name</p><p id=b>First</p>", "First name"),
        ("<input aria-labelledby=a><p id=a hidden>Hidden <b hidden>too</b></p>", "Hidden too"),
        ("<input aria-labelledby=a><p id=a>Shown <b hidden>only</b></p>", "Shown"),
        ("<input aria-labelledby=a><p id=a aria-labelledby=b>Once</p><p id=b>Twice</p>", "Once"),
        ("<button id=a aria-labelledby='a b' aria-label=Delete></button><p id=b>notes.txt</p>", "Delete notes.txt"),
    ]
    table(NAME, cases)


def test_content(table):
    cases = [
        ("<button>  Save \n all </button>", "Save all"),
        ("<button>Un<b>do</b></button>", "Undo"),
        ("<button><div>Two</div><div>blocks</div></button>", "Two blocks"),
        ("<button>Two<br>lines</button>", "Two lines"),
        ("<a href=/><img alt=Acme>home</a>", "Acme home"),
        ("<button>Save<i aria-hidden=true>*</i><i hidden>d</i><i style=visibility:hidden>s</i></button>", "Save"),
        ("<button><style>b {}</style>Save</button>", "Save"),
        ("<button id=a>page</button><style>#a::before { content: 'Next ' }</style>", "Next page"),
        ("<button id=a></button><style>#a::before { content: '★' / 'Favourite' }</style>", "Favourite"),
        ("<button id=a>Save</button><style>#a::before { content: '\\f0c7' }</style>", "Save"),
        ("<h2>10<sup>3</sup> m<sup>2</sup></h2>", "10^3 m2"),
        ("<div role=treeitem>Fruit<div role=group><div role=treeitem>Pear</div></div></div>", "Fruit"),
        ("<div role=button><template shadowrootmode=open>Buy <slot></slot></template>now</div>", "Buy now"),
    ]
    table(NAME, cases)


def test_a_field_within_a_label_adds_its_value_unless_that_is_secret(table):
    cases = [
        ("<label><input type=checkbox data-target>Repeat <input value=3> times</label>", "Repeat 3 times"),
        ("<label><input type=radio data-target>Every <select><option>day<option>week</select></label>", "Every day"),
        ("<label><input type=checkbox data-target>Use <input type=password value=hunter2></label>", "Use"),
        ("<label>City <input value=Oslo data-target></label>", "City"),
    ]
    table(NAME, cases)
