//! Parameter layout from a kernel's mangled name.

use crate::Parameter;

/// The parameters that lead a demangled signature and whose types have a known size, and whether that is all.
pub fn leading_parameters(signature: &str) -> (Vec<Parameter>, bool) {
    let Some(types) = parameter_types(signature) else { return (Vec::new(), false) };
    let mut parameters = Vec::new();
    let mut end = 0u32;
    for (size, align) in types.iter().map_while(|ty| layout(ty)) {
        let offset = end.next_multiple_of(align);
        parameters.push(Parameter { offset, size });
        end = offset + size;
    }
    let complete = parameters.len() == types.len();
    (parameters, complete)
}

/// The comma-separated parts of the last parentheses.
fn parameter_types(signature: &str) -> Option<Vec<&str>> {
    let mut rest = signature.strip_suffix(')')?;
    let (mut types, mut depth) = (Vec::new(), 0usize);
    for (at, c) in rest.char_indices().rev() {
        match (c, depth) {
            (',' | '(', 0) => {
                types.push(rest[at + 1..].trim());
                rest = &rest[..at];
                if c == '(' {
                    types.retain(|ty| !["", "void"].contains(ty));
                    types.reverse();
                    return Some(types);
                }
            }
            (')' | '>' | '}', _) => depth += 1,
            ('(' | '<' | '{', _) => depth = depth.checked_sub(1)?,
            _ => {}
        }
    }
    None
}

/// Size and alignment.
fn layout(ty: &str) -> Option<(u32, u32)> {
    let ty = ty.trim_end_matches(" restrict").trim_end_matches(" const");
    if ty.ends_with(['*', '&']) || ty.contains("(*)") && ty.ends_with([')', ']']) {
        return Some((8, 8));
    }
    let scalar = match ty.strip_prefix("unsigned ").or(ty.strip_prefix("signed ")).unwrap_or(ty) {
        "bool" | "char" => 1,
        "short" | "__half" | "__nv_bfloat16" => 2,
        "int" | "float" | "__half2" | "__nv_bfloat162" => 4,
        "long" | "long long" | "double" => 8,
        "__int128" => 16,
        "dim3" => return Some((12, 4)),
        _ => return vector_layout(ty),
    };
    Some((scalar, scalar))
}

/// CUDA's `float4` and its like.
fn vector_layout(ty: &str) -> Option<(u32, u32)> {
    let element = ty.strip_suffix(['1', '2', '3', '4'])?;
    let count: u32 = ty[element.len()..].parse().ok()?;
    let size = match element {
        "char" | "uchar" => 1,
        "short" | "ushort" => 2,
        "int" | "uint" | "float" => 4,
        "long" | "ulong" | "longlong" | "ulonglong" | "double" => 8,
        _ => return None,
    };
    Some((size * count, if count == 3 { size } else { (size * count).min(16) }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lays_out_scalars_pointers_and_vectors_and_stops_at_a_struct() {
        let layout = |signature| {
            let (parameters, complete) = leading_parameters(signature);
            (parameters.iter().map(|p| (p.offset, p.size)).collect::<Vec<_>>(), complete)
        };
        assert_eq!(
            layout("k(char, double const*, float3, float4)"),
            (vec![(0, 1), (8, 8), (16, 12), (32, 16)], true)
        );
        assert_eq!(layout("void k<a<1, 2> >(a<1, 2>*, int (*)(int, int))"), (vec![(0, 8), (8, 8)], true));
        assert_eq!(layout("k(int, Row, int)"), (vec![(0, 4)], false));
        assert_eq!(layout("k()"), (vec![], true));
        assert_eq!(layout("k"), (vec![], false));
    }
}
