//! A type as the C compiler sees it.

#[derive(Clone, Debug, PartialEq)]
pub enum C {
    Void,
    /// A structure that the header never defines.
    Opaque,
    Integer(usize),
    Float(usize),
    Pointer {
        to: Box<C>,
        is_const: bool,
    },
    Array(usize, Box<C>),
    /// With its size, and the compiler's own name for it.
    Enum(usize, String),
    Record(usize, String),
    Function {
        result: Box<C>,
        parameters: Vec<C>,
    },
}

impl C {
    /// Reads what `describe.hpp` prints.
    pub fn parse<'a>(words: &mut impl Iterator<Item = &'a str>) -> Self {
        let kind = words.next().unwrap();
        let mut number = || words.next().unwrap().parse().unwrap();
        match kind {
            "void" => Self::Void,
            "opaque" => Self::Opaque,
            "integer" => Self::Integer(number()),
            "float" => Self::Float(number()),
            "pointer" | "const" => Self::Pointer { to: Self::parse(words).into(), is_const: kind == "const" },
            "array" => Self::Array(number(), Self::parse(words).into()),
            "enum" => Self::Enum(number(), words.next().unwrap().into()),
            "record" => Self::Record(number(), words.next().unwrap().into()),
            "function" => {
                let (count, result) = (number(), Self::parse(words).into());
                Self::Function { result, parameters: (0..count).map(|_| Self::parse(words)).collect() }
            }
            _ => panic!("unknown kind of type {kind}"),
        }
    }
}
