//! As much of C++'s declarations and statements as tokens show without knowing which names are types.

use super::{At, Kind, Run};

/// No declaration's head is longer than this, which keeps looking back cheap.
const LONGEST_HEAD: usize = 200;

/// Words that may come before a name without being its type.
const NOT_TYPES: [&str; 27] = [
    "return",
    "case",
    "else",
    "do",
    "goto",
    "sizeof",
    "new",
    "delete",
    "throw",
    "const",
    "volatile",
    "struct",
    "enum",
    "union",
    "class",
    "typename",
    "static",
    "extern",
    "inline",
    "typedef",
    "using",
    "operator",
    "constexpr",
    "and",
    "or",
    "not",
    "co_return",
];
const BUILT_IN_TYPES: [&str; 10] =
    ["void", "bool", "char", "short", "int", "long", "unsigned", "float", "double", "auto"];

/// Where a declared name is visible.
#[derive(Clone, Copy)]
pub enum Scope<'a> {
    /// At file or namespace level, or as a macro.
    Global,
    Member {
        class: &'a str,
        body: Run<'a>,
    },
    Local(Run<'a>),
}

impl<'a> At<'a> {
    /// The tokens of its statement that come before it.
    pub fn head(self) -> Run<'a> {
        let mut first = self;
        while self.index - first.index < LONGEST_HEAD {
            let before = first.previous();
            if before.is_any(&[";", "}"])
                || matches!(before.kind(), Kind::Open | Kind::Directive | Kind::Edge)
            {
                break;
            }
            if before.kind() == Kind::LineEnd
                || self.index - before.partner().index.min(before.index) > LONGEST_HEAD
            {
                break;
            }
            first = if before.kind() == Kind::Close { before.partner() } else { before };
        }
        first.up_to(self)
    }

    /// The statement that starts here: a block, or all up to the next semicolon.
    pub fn statement(self) -> Run<'a> {
        let close = self.parent().partner();
        let limit = if close.index > self.index { close } else { self.go(usize::MAX) };
        let mut tokens = self.up_to(limit).outer().take(LONGEST_HEAD);
        let end = tokens.find(|token| token.is_any(&[";", "{"]));
        self.up_to(end.map_or(self, At::after))
    }

    pub fn is_member_access(self) -> bool {
        self.previous().is_any(&[".", "->"])
    }

    /// `X` in `X::name`.
    pub fn qualifier(self) -> Option<Self> {
        let before = self.previous().previous();
        (self.previous().is("::") && (before.is(">") || before.is_name() && !before.is_any(&NOT_TYPES)))
            .then_some(before)
    }

    pub fn is_macro_name(self) -> bool {
        self.previous().is_any(&["define", "undef"]) && self.previous().previous().kind() == Kind::Directive
    }

    /// The name of the class, or the scoped enumeration, whose body this brace opens.
    fn class_name(self) -> Option<&'a str> {
        let head = self.head();
        let key = head.outer().filter(|token| token.is_any(&["struct", "class", "union"])).last()?;
        let is_function =
            key.up_to(self).outer().any(|token| token.is("(") && !token.previous().text().contains("align"));
        (self.is("{") && !is_function).then(|| key.next().text())
    }

    fn opens_namespace(self) -> bool {
        self.index == 0 || self.previous().kind() == Kind::String || self.head().mentions(&["namespace"])
    }

    pub fn in_named_namespace(self) -> bool {
        self.parent().is("{")
            && self.parent().previous().is_name()
            && self.parent().head().mentions(&["namespace"])
    }

    /// The outermost function body around it.
    pub fn function_body(self) -> Option<Self> {
        let is_body =
            |open: &Self| open.is("{") && open.head().mentions(&["("]) && open.class_name().is_none();
        self.ancestors().filter(is_body).last()
    }

    /// Whether it is in a function that is marked for the device, and not for the host too.
    pub fn in_device_code(self) -> bool {
        let for_device =
            |head: Run| head.mentions(&["__global__", "__device__"]) && !head.mentions(&["__host__"]);
        self.ancestors().any(|open| open.is("{") && for_device(open.head()))
    }

    /// The class of the member function whose definition, outside the class, it is in.
    pub fn defining_class(self) -> Option<&'a str> {
        let parameters = self.function_body()?.head().outer().find(|token| token.is("("))?;
        Some(parameters.previous().qualifier()?.text())
    }

    /// The last word of the type before this name, if it looks declared rather than used.
    pub fn declared_type(self) -> Option<Self> {
        let mut word = self.previous();
        for _ in 0..4 {
            if word.is_any(&["*", "&", "__restrict__"]) {
                word = word.previous();
            }
        }
        let is_plain = word.index + 1 == self.index;
        let starts_statement = self.parent().text() != "("
            && word.head().tokens().all(|token| token.is_any(&["const", "static"]));
        let is_type =
            is_plain || starts_statement || word.is_any(&BUILT_IN_TYPES) || word.text().ends_with("_t");
        (word.is_name() && !word.is_any(&NOT_TYPES) && is_type).then_some(word)
    }

    /// The scope of this name, if this is its declaration.
    pub fn declaration(self) -> Option<Scope<'a>> {
        if self.in_directive() {
            return self.is_macro_name().then_some(Scope::Global);
        }
        let around = self.parent();
        let is_enumerator =
            around.is("{") && self.previous().is_any(&["{", ","]) && around.head().mentions(&["enum"]);
        let is_class =
            self.previous().is_any(&["struct", "class", "using"]) && self.next().is_any(&["{", ":", "="]);
        let is_declarator =
            self.next().is_any(&[";", "=", ",", "(", ")", "[", "{"]) && self.declared_type().is_some();
        if !(is_enumerator || is_class || is_declarator) {
            return None;
        }
        if let Some(class) = around.class_name() {
            Some(Scope::Member { class, body: around.inside() })
        } else if is_enumerator || around.opens_namespace() && !around.is("(") {
            Some(Scope::Global)
        } else if self.next().is("(") {
            // Far more often a call that follows a macro than a function declared in a block.
            None
        } else if around.is("(") {
            Some(Scope::Local(self.up_to(around.after().statement().end)))
        } else {
            Some(Scope::Local(self.up_to(around.partner())))
        }
    }
}
