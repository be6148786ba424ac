//! A library's functions and enumerations, as `tools/library_tables` writes them from the headers.
//!
//! | line | meaning |
//! | --- | --- |
//! | `file SONAME VERSION`, `fallback ...`, `variable NAME` | for the build script: a stand-in, and its symbols' version |
//! | `status TYPE` | the enumeration of its statuses |
//! | `call NAME KIND... [= COUNTERPART...]` | a function that gives a status, and the names that ROCm may have for it |
//! | `query ...`, `value ...` | the same for one that only asks for a buffer's size, and for one that gives no status |
//! | `enum TYPE NAME:NUMBER[:ROCM'S NUMBER]...` | an enumeration |

use rustc_hash::FxHashMap;

/// How a parameter is passed, and what must be done to pass it on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Int,
    Long,
    Float,
    Double,
    Pointer,
    Stream,
    /// The library's own handle.
    Handle,
    /// Any other opaque value, such as a descriptor.
    Object,
    /// It points to a factor of so many bytes, in host or device memory as the handle says. The size of a `void` one
    /// follows from other arguments.
    Scalar(Option<usize>),
    /// A solver's workspace or its size, for which ROCm is given zero.
    Work,
    WorkLength,
    /// One that is passed by value.
    Structure,
    Enum(&'static str),
}

impl Kind {
    fn parse(word: &'static str) -> Self {
        match word {
            "int" => Self::Int,
            "long" => Self::Long,
            "float" => Self::Float,
            "double" => Self::Double,
            "pointer" => Self::Pointer,
            "stream" => Self::Stream,
            "handle" => Self::Handle,
            "object" => Self::Object,
            "work" => Self::Work,
            "lwork" => Self::WorkLength,
            "structure" => Self::Structure,
            _ => {
                word.strip_prefix("scalar").map_or(Self::Enum(word), |bytes| Self::Scalar(bytes.parse().ok()))
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Call,
    Query,
    Value,
}

pub struct Function {
    pub name: &'static str,
    pub role: Role,
    pub parameters: Vec<Kind>,
    pub counterparts: Vec<&'static str>,
}

pub struct Enumerator {
    pub name: &'static str,
    pub number: i64,
    pub in_rocm: Option<i64>,
}

#[derive(Default)]
pub struct Table {
    pub functions: FxHashMap<&'static str, Function>,
    enumerations: FxHashMap<&'static str, Vec<Enumerator>>,
    status: &'static str,
}

impl Table {
    pub fn parse(text: &'static str) -> Self {
        let mut table = Self::default();
        for line in text.lines() {
            let mut words = line.split(' ');
            let (Some(keyword), Some(name)) = (words.next(), words.next()) else { continue };
            let role = match keyword {
                "call" => Role::Call,
                "query" => Role::Query,
                "value" => Role::Value,
                "status" => {
                    table.status = name;
                    continue;
                }
                "enum" => {
                    table.enumerations.insert(name, words.filter_map(enumerator).collect());
                    continue;
                }
                _ => continue,
            };
            let parameters = words.by_ref().take_while(|&word| word != "=").map(Kind::parse).collect();
            table.functions.insert(name, Function { name, role, parameters, counterparts: words.collect() });
        }
        table
    }

    pub fn enumerators(&self, enumeration: &str) -> &[Enumerator] {
        self.enumerations.get(enumeration).map_or(&[], Vec::as_slice)
    }

    pub fn statuses(&self) -> &[Enumerator] {
        self.enumerators(self.status)
    }

    /// For messages.
    pub fn spell(&self, enumeration: &str, number: i64) -> String {
        let found = self.enumerators(enumeration).iter().find(|it| it.number == number);
        found.map_or_else(|| format!("{number} as a {enumeration}"), |it| it.name.into())
    }
}

fn enumerator(word: &'static str) -> Option<Enumerator> {
    let mut parts = word.split(':');
    let (name, number) = (parts.next()?, parts.next()?.parse().ok()?);
    Some(Enumerator { name, number, in_rocm: parts.next().and_then(|number| number.parse().ok()) })
}
