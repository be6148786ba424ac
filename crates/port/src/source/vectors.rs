//! Whether a program uses vector types, and so needs CUDA's in place of HIP's.

use crate::syntax::Syntax;

const ELEMENTS: [&str; 12] = [
    "char",
    "uchar",
    "short",
    "ushort",
    "int",
    "uint",
    "long",
    "ulong",
    "longlong",
    "ulonglong",
    "float",
    "double",
];
const COMPLEX: [&str; 5] =
    ["cuComplex", "cuFloatComplex", "cuDoubleComplex", "cufftComplex", "cufftDoubleComplex"];

fn is_vector(name: &str) -> bool {
    let name = name.strip_prefix("make_").unwrap_or(name);
    let plain = name.strip_suffix("_16a").or(name.strip_suffix("_32a")).unwrap_or(name);
    plain.strip_suffix(['1', '2', '3', '4']).is_some_and(|element| ELEMENTS.contains(&element))
        || COMPLEX.contains(&name)
}

pub fn are_used(syntax: &Syntax) -> bool {
    syntax.all().any(|token| token.is_name() && is_vector(token.text()))
}
