//! Hides from the code generator what it is known to get wrong. This is done to the optimised IR, as text, since
//! the optimiser can make these patterns out of others. The worker includes this file too.

use std::fmt::Write;

/// Hiding signs costs their values' uniformity, and the pinned LLVM does not need it.
pub fn apply(llvm: &str, hides_signs: bool) -> String {
    let mut shielded = String::with_capacity(llvm.len());
    for (number, line) in llvm.lines().enumerate() {
        let replaced =
            line.strip_prefix("  %").and_then(|line| line.split_once(" = ")).and_then(|(result, inst)| {
                let fresh = format!("%redden.shield{number}");
                hide_zero(result, inst, &fresh)
                    .or_else(|| hides_signs.then(|| hide_signs(result, inst, &fresh))?)
            });
        _ = writeln!(shielded, "{}", replaced.as_deref().unwrap_or(line));
    }
    shielded
}

/// The same value, of which LLVM knows nothing.
fn opaque(ty: &str, value: &str) -> String {
    format!(r#"call {ty} asm "", "=v,0"({ty} {value}) memory(none) nounwind willreturn"#)
}

/// Every LLVM takes `+0 - x` for `-x` where it is an operand, although `+0 - +0` is not `-0`.
/// An addition counts too, for the code generator may find a negation in its other operand.
fn hide_zero(result: &str, inst: &str, fresh: &str) -> Option<String> {
    let (opcode, rest) = inst.split_once(' ').filter(|(opcode, _)| ["fadd", "fsub"].contains(opcode))?;
    let (ty, operands) = split_after_item(rest, " ")?;
    let (first, second) = split_after_item(operands, ", ")?;
    let has_zero = |value: &str| {
        value
            .split([' ', ',', '>'])
            .any(|word| ["0.000000e+00", "0xH0000", "zeroinitializer"].contains(&word))
    };
    let (zero, operands) = match opcode {
        _ if has_zero(first) => (first, [fresh, second]),
        "fadd" if has_zero(second) => (second, [first, fresh]),
        _ => return None,
    };
    Some(format!("  {fresh} = {}\n  %{result} = {opcode} {ty} {}", opaque(ty, zero), operands.join(", ")))
}

/// Splits at the first separator that is not inside a vector's type or value.
fn split_after_item<'a>(text: &'a str, separator: &str) -> Option<(&'a str, &'a str)> {
    let start = if text.starts_with('<') { text.find('>')? } else { 0 };
    let end = start + text[start..].find(separator)?;
    Some((&text[..end], &text[end + separator.len()..]))
}

/// LLVM before 23 takes a byte that a shift has filled with a sign for one of the operand's own, when it joins bytes
/// by `v_perm_b32`.
fn hide_signs(result: &str, inst: &str, fresh: &str) -> Option<String> {
    let ty = match Vec::from_iter(inst.split(' ').filter(|&word| word != "exact"))[..] {
        // A shift that leaves nothing but the sign is not by whole bytes.
        ["ashr", "i32", _, "31"] | ["ashr", "i64", _, "63"] => return None,
        ["ashr", ty, ..] | ["sext", "i8" | "i16", _, "to", ty] if ["i16", "i32", "i64"].contains(&ty) => ty,
        _ => return None,
    };
    Some(format!("  {fresh} = {inst}\n  %{result} = {}", opaque(ty, fresh)))
}

#[cfg(test)]
mod tests {
    /// What is handed to the assembly that hides it.
    fn hidden(inst: &str) -> Option<String> {
        let shielded = super::apply(&format!("  %7 = {inst}\n"), true);
        assert_eq!(shielded.matches("  %7 = ").count(), 1);
        Some(shielded.split_once(r#""=v,0"("#)?.1.split_once(") memory")?.0.into())
    }

    #[test]
    fn only_a_positive_zero_that_could_become_a_negation_is_hidden() {
        assert_eq!(hidden("fsub float 0.000000e+00, %x").unwrap(), "float 0.000000e+00");
        assert_eq!(hidden("fadd <2 x half> %x, zeroinitializer").unwrap(), "<2 x half> zeroinitializer");
        assert_eq!(
            hidden("fsub <2 x half> <half 0xH3C00, half 0xH0000>, %x").unwrap(),
            "<2 x half> <half 0xH3C00, half 0xH0000>"
        );
        for inst in
            ["fsub float -0.000000e+00, %x", "fsub float %x, 0.000000e+00", "fmul float %x, 0.000000e+00"]
        {
            assert_eq!(hidden(inst), None, "{inst}");
        }
    }

    #[test]
    fn only_results_with_whole_bytes_of_sign_are_hidden() {
        let signed = ["ashr exact i32 %x, 8", "ashr i64 %x, %n", "sext i8 %x to i32"];
        let others = ["ashr i32 %x, 31", "lshr i32 %x, 8", "sext i32 %x to i64", "sext i1 %x to i32"];
        assert!(
            signed.map(hidden).iter().all(Option::is_some) && others.map(hidden).iter().all(Option::is_none)
        );
    }
}
