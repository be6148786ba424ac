//! Which of a candidate's kernels stands for one of the original's, when HIP spells the types its own way.

use redden_sass::Function;

/// Each element of a `HIP_vector_type`, and how the names of CUDA's vectors of it begin.
const VECTORS: [(&str, &str); 12] = [
    ("char", "char"),
    ("unsigned char", "uchar"),
    ("short", "short"),
    ("unsigned short", "ushort"),
    ("int", "int"),
    ("unsigned int", "uint"),
    ("long", "long"),
    ("unsigned long", "ulong"),
    ("long long", "longlong"),
    ("unsigned long long", "ulonglong"),
    ("float", "float"),
    ("double", "double"),
];

const RENAMED: [(&str, &str); 6] = [
    ("__hip_texture*", "unsigned long long"),
    ("__hip_surface*", "unsigned long long"),
    ("__hip_bfloat16", "__nv_bfloat16"),
    ("__hip_fp8", "__nv_fp8"),
    ("hiprand", "curand"),
    ("hipPitchedPtr", "cudaPitchedPtr"),
];

/// A kernel's C++ signature with CUDA's names for types, and without spaces.
fn signature(symbol: &str) -> String {
    let demangled = Function { name: symbol.into(), ..Function::default() }.demangled_name();
    let mut pieces = demangled.strip_prefix("void ").unwrap_or(&demangled).split("HIP_vector_type<");
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let vector = || {
            let (arguments, rest) = piece.split_once('>')?;
            let (element, length) = arguments.split_once(", ")?;
            let (_, stem) = VECTORS.iter().find(|(known, _)| *known == element)?;
            Some(format!("{stem}{}{rest}", length.trim_matches(|c: char| !c.is_ascii_digit())))
        };
        text += vector().as_deref().unwrap_or(piece);
    }
    let text = RENAMED.iter().fold(text, |text, (hip, cuda)| text.replace(hip, cuda));
    text.split_whitespace().collect()
}

/// A signature less its parameters. What comes before them may have parentheses too.
fn stem(signature: &str) -> &str {
    let mut depth = 0;
    let start = signature.rfind(|c| {
        depth += i32::from(c == ')') - i32::from(c == '(');
        depth == 0 && c == '('
    });
    &signature[..start.unwrap_or(signature.len())]
}

/// The position of the same symbol, else of the same signature, else of the only kernel of the same name.
pub fn counterpart(symbol: &str, among: &[&str]) -> Option<usize> {
    among.iter().position(|other| *other == symbol).or_else(|| {
        let (wanted, offered) =
            (signature(symbol), Vec::from_iter(among.iter().map(|other| signature(other))));
        let mut alike = (0..offered.len()).filter(|&at| stem(&offered[at]) == stem(&wanted));
        let only = alike.next().filter(|_| alike.next().is_none());
        offered.iter().position(|other| *other == wanted).or(only)
    })
}

/// The name of a `static` variable, which clang mangles and nvcc does not.
pub fn static_name(symbol: &str) -> Option<&str> {
    let rest = symbol.strip_prefix("_ZL")?;
    let name = rest.trim_start_matches(|digit: char| digit.is_ascii_digit());
    name.get(..rest[..rest.len() - name.len()].parse().ok()?)
}

#[cfg(test)]
mod tests {
    use super::counterpart;

    #[test]
    fn overloads_and_templates_are_paired_through_hip_vector_types() {
        let hip = ["_Z1fP15HIP_vector_typeIfLj4EE", "_Z1fP15HIP_vector_typeIfLj2EE", "_Z1fPf"];
        assert_eq!(counterpart("_Z1fP6float2", &hip), Some(1));
        assert_eq!(counterpart("_Z1fP6float4", &hip), Some(0));
        assert_eq!(counterpart("_Z1fP7double2", &hip), None);
        let hip = ["_Z1gIiEvPT_", "_Z1gI15HIP_vector_typeIhLj4EEEvPT_"];
        assert_eq!(counterpart("_Z1gI6uchar4EvPT_", &hip), Some(1));
    }

    #[test]
    fn kernels_in_anonymous_namespaces_keep_their_own_names() {
        let hip = ["_ZN12_GLOBAL__N_11aEPi", "_ZN12_GLOBAL__N_11bEPj"];
        assert_eq!(counterpart("_ZN17_GLOBAL__N__x_cu_1bEPi", &hip), Some(1));
        assert_eq!(counterpart("_ZN17_GLOBAL__N__x_cu_1cEPi", &hip[..1]), None);
    }
}
