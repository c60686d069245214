"""Which definitions a language finds, and their kinds and qualified names."""

import pytest

from support.language_output import parse_definitions, tokenize_definitions
from support.languages import parse_source

# For each language: source text, and the kind and name of each definition in it.
SAMPLES = {
    "go": (
        """package shop

type (
	Queue struct{ items []int }
	Sizer interface{ Len() int }
	ID = string
)
const A, B = 1, 2
var _ = 0

func (q *Queue) Len() int { var local = 1; return local }
func (s Stack[T]) Len() int { return 0 }
func New[T any]() {}
""",
        "struct Queue, interface Sizer, method Sizer.Len, type ID, constant A, constant B,"
        " method Queue.Len, method Stack.Len, function New",
    ),
    "rust": (
        """struct Page<'a>(&'a str);
impl<'a> Render for Page<'a> { fn draw(&self) { fn step() {} } }
impl<T> Render for &mut ui::List<T> { fn draw(&self) {} }
trait Render { fn draw(&self); }
mod tests { const N: u8 = 1; fn r#match() {} }
macro_rules! twice { () => {} }
""",
        "struct Page, method Page.draw, function Page.draw.step, method List.draw, trait Render,"
        " method Render.draw, module tests, constant tests.N, function tests.match, macro twice",
    ),
    "java": (
        """package shop.pay;
class Till {
  static final int MAX = 1, MIN = 0;
  int count;
  Till() {}
  enum Mode { ON { void run() {} }, OFF }
  record Sum(int cents) { Sum {} }
}
""",
        "class Till, constant Till.MAX, constant Till.MIN, method Till.Till, enum Till.Mode,"
        " constant Till.Mode.ON, method Till.Mode.ON.run, class Till.Sum, method Till.Sum.Sum",
    ),
    "csharp": (
        """namespace Shop.Pay {
  class Till<T> {
    public int Count { get; set; }
    ~Till() {}
    public static Till operator +(Till a, Till b) => a;
#if OLD
    void Legacy() {}
#else
    void Modern() {}
#endif
  }
}
""",
        "class Till, property Till.Count, method Till.~Till, method Till.operator+,"
        " method Till.Legacy, method Till.Modern",
    ),
    "c": (
        """#define EMPTY /* nothing */
#define MAX(a, b) /* larger */ \\
  ((a) > (b) ? (a) : (b))
typedef struct node { int x; } node;
typedef void (*handler)(int);
static int count, (*hook)(void);
static char **names(void);
API_EXPORT(int) start(void);
static char **names(void) { int local; EACH(x) { } return 0; }
int WINAPI main(void) { return 0; }
#ifdef WIDE
long size(long a) {
#else
int size(int a) {
#endif
  return a;
}
#if 0
it's not code {
#endif
TEST_IMPL(start) { }
""",
        "macro MAX, type node, type handler, variable count, variable hook, declaration start,"
        " function names, function main, function size, function TEST_IMPL.start",
    ),
    "cpp": (
        """BEGIN_LIBRARY
namespace geo {
class GEO_API Shape final : public Base {
  Q_OBJECT
 public:
  explicit GEO_INLINE Shape(int sides = {}) LOCKS(mu) {}
  virtual double area() const = 0;
  operator bool() const { return true; }
  friend void swap(Shape&, Shape&);
  int sides GUARDED_BY(mu);
};
template <class T> T& Grid<T>::operator()(int) { struct Local { void f() {} }; }
Shape::~Shape() {}
namespace detail { template <> struct Hash<std::pair<A, B>> {}; }
TEST_F(Shapes, Area) {}
}
END_LIBRARY
""",
        "class Shape, method Shape.Shape, declaration Shape.area, method Shape.operator bool,"
        " method Grid.operator(), struct Grid.operator().Local, method Grid.operator().Local.f,"
        " method Shape.~Shape, struct detail.Hash, function TEST_F.Shapes.Area",
    ),
}


def list_names(language, source):
    return [definition.name for definition in parse_source(language, source).definitions]


@pytest.mark.parametrize("language", SAMPLES)
def test_parse_returns_kinds_and_qualified_names(language):
    source, expected = SAMPLES[language]
    result = parse_source(language, source)
    labels = [f"{definition.kind} {definition.name}" for definition in result.definitions]
    assert ", ".join(labels) == expected
    assert not result.broken


@pytest.mark.parametrize("language", SAMPLES)
@pytest.mark.parametrize("comment", ["", "// größe 🙂\n"], ids=["ascii", "unicode"])
def test_parse_ignores_crlf_and_byte_order_mark(language, comment):
    def describe_definitions(source):
        definitions = parse_source(language, source).definitions
        attributes = [
            (
                definition.name,
                definition.line,
                definition.end_line,
                definition.signature,
                definition.doc,
            )
            for definition in definitions
        ]
        return attributes, tokenize_definitions(language, source, *definitions)

    source = comment + SAMPLES[language][0]
    windows_source = "\ufeff" + source.replace("\n", "\r\n")
    assert describe_definitions(windows_source) == describe_definitions(source)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("namespace a { class X {} }\nnamespace b { class X {} }\n", ["a.X", "b.X"]),
        ("namespace a { class X {} }\nnamespace a { class X {} }\n", ["X"]),
        ("namespace a.b;\nclass X {}", ["X"]),
    ],
)
def test_name_omits_only_file_wide_namespace(source, expected):
    assert list(parse_definitions("csharp", source)) == expected


def test_overloads_form_one_symbol(project_without_git):
    project = project_without_git
    project.write("Till.java", "class Till {\n void pay(int a) {}\n void pay(String b) {}\n}\n")
    (symbol,) = project("show", "Till.pay")["symbols"]
    assert "int a" in symbol["body"]
    assert "String b" in symbol["body"]


def test_unqualified_method_name_is_ambiguous_between_receivers(project_without_git):
    project_without_git.write("q.go", SAMPLES["go"][0])
    error = project_without_git.error("show", "Len")
    assert error["code"] == "ambiguous"
    assert "q.go#Queue.Len" in str(error)
    assert "q.go#Stack.Len" in str(error)


def test_c_header_accepts_cpp_keywords_as_names(project_without_git):
    project = project_without_git
    function = "static inline void link(struct node *new, int class) { new->next = class; }"
    project.write(
        "list.h",
        f'#ifdef __cplusplus\nextern "C" {{\n#endif\n{function}\nint after(void);\n'
        "#ifdef __cplusplus\n}\n#endif\n",
    )
    assert project("show", "link")["symbols"][0]["body"].strip() == function
    assert not project.project().open_codebase().get_file("list.h").broken


def test_java_constant_accepts_final_before_static():
    source = "class A { final static int B = 1; final int c = 2; }"
    assert list_names("java", source) == ["A", "A.B"]


@pytest.mark.parametrize("language", ["vue", "svelte"])
def test_component_defines_named_functions_at_any_depth(language):
    source = """<script>
    export default defineComponent({ methods: { save() {} }, setup() { const load = () => 1 } })
    function grow() { rows.map(it => it); new Form({ submit() {} }); return { destroy() {} } }
    </script>"""
    assert list_names(language, source) == [
        *("default", "default.methods.save", "default.setup", "default.setup.load"),
        *("grow", "grow.Form.submit", "grow.return.destroy"),
    ]


def test_repeated_markdown_heading_yields_two_definitions():
    sections = parse_source("markdown", "## Fixed\none\n## Added\n## Fixed\ntwo\n").definitions
    expected = [("Fixed", 1), ("Added", 3), ("Fixed", 4)]
    assert [(section.name, section.line) for section in sections] == expected
