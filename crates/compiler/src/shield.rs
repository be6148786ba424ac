//! Hides from the code generator what it is known to get wrong. This is done to the optimised IR, as text, since
//! the optimiser can make these patterns out of others. The worker includes this file too.

use std::collections::HashSet;
use std::fmt::Write;

pub fn apply(llvm: &str) -> String {
    let mut shielded = String::with_capacity(llvm.len());
    // The results, in this function, that a ballot may take as they are.
    let mut sound_conditions = HashSet::new();
    let mut latches = Latches::default();
    for (number, line) in llvm.lines().enumerate() {
        if line.starts_with("define ") {
            (sound_conditions, latches) = Default::default();
        }
        if latches.ends_empty_one(line) {
            _ = writeln!(shielded, "{KEEP_BLOCK}");
        }
        let replaced =
            line.strip_prefix("  %").and_then(|line| line.split_once(" = ")).and_then(|(result, inst)| {
                if inst.starts_with("icmp ") || inst.starts_with("fcmp ") && !inst.contains(" one ") {
                    sound_conditions.insert(result);
                }
                let fresh = format!("%redden.shield{number}");
                hide_zero(result, inst, &fresh)
                    .or_else(|| hide_signs(result, inst, &fresh))
                    .or_else(|| hide_vote(result, inst, &fresh, &sound_conditions))
            });
        _ = writeln!(shielded, "{}", replaced.as_deref().unwrap_or(line));
    }
    shielded
}

/// An instruction that makes no code.
const KEEP_BLOCK: &str = r#"  call void asm sideeffect "", ""() memory(inaccessiblemem: readwrite) nounwind"#;

/// Finds the blocks that do nothing but join the ways back to a loop's header, which CodeGenPrepare would remove.
/// StructurizeCFG may make two loops of one that has two latches. The passes after it still see one, and let later
/// rounds overwrite the conditions of lanes that have left the inner.
#[derive(Default)]
struct Latches<'a> {
    labels: HashSet<&'a str>,
    /// The block so far has several predecessors, and only phis.
    only_joins: bool,
}

impl<'a> Latches<'a> {
    /// Must be shown every line of a function.
    fn ends_empty_one(&mut self, line: &'a str) -> bool {
        let only_joins = self.only_joins;
        if let Some((label, preds)) = line.split_once(':').filter(|_| !line.starts_with(' ')) {
            self.labels.insert(label);
            self.only_joins = preds.contains(", ");
        } else if !line.contains(" = phi ") {
            self.only_joins = false;
        }
        let target = line.strip_prefix("  br label %").and_then(|rest| rest.split(',').next());
        only_joins && target.is_some_and(|target| self.labels.contains(target))
    }
}

/// The same value, of which LLVM knows nothing.
fn opaque(ty: &str, value: &str) -> String {
    format!(r#"call {ty} asm "", "=v,0"({ty} {value}) memory(none) nounwind willreturn"#)
}

/// Every LLVM takes `+0 - x` for `-x` where it is an operand, although `+0 - +0` is not `-0`.
/// An addition counts too, for the code generator may find a negation in its other operand.
fn hide_zero(result: &str, inst: &str, fresh: &str) -> Option<String> {
    // Flags, such as `ninf`, may stand between the opcode and the type.
    let type_at =
        ["<", "half ", "float ", "double "].into_iter().filter_map(|start| inst.find(start)).min()?;
    let (opcode, rest) = inst.split_at(type_at);
    let is_sum = opcode.starts_with("fadd ");
    let (ty, operands) = split_after_item(rest, " ").filter(|_| is_sum || opcode.starts_with("fsub "))?;
    let (first, second) = split_after_item(operands, ", ")?;
    let has_zero = |value: &str| {
        value
            .split([' ', ',', '>'])
            .any(|word| ["0.000000e+00", "0xH0000", "zeroinitializer"].contains(&word))
    };
    let (zero, operands) = match (has_zero(first), is_sum && has_zero(second)) {
        (true, _) => (first, [fresh, second]),
        (_, true) => (second, [first, fresh]),
        _ => return None,
    };
    Some(format!("  {fresh} = {}\n  %{result} = {opcode}{ty} {}", opaque(ty, zero), operands.join(", ")))
}

/// Splits at the first separator that is not inside a vector's type or value.
fn split_after_item<'a>(text: &'a str, separator: &str) -> Option<(&'a str, &'a str)> {
    let start = if text.starts_with('<') { text.find('>')? } else { 0 };
    let end = start + text[start..].find(separator)?;
    Some((&text[..end], &text[end + separator.len()..]))
}

/// LLVM before 23 takes a byte that a shift has filled with a sign for one of the operand's own, when it joins bytes
/// by `v_perm_b32`. Hiding a value costs its uniformity.
fn hide_signs(result: &str, inst: &str, fresh: &str) -> Option<String> {
    let ty = match Vec::from_iter(inst.split(' ').filter(|&word| word != "exact"))[..] {
        ["ashr", _, _, amount] if amount.parse::<u32>().is_ok_and(|bits| bits % 8 != 0) => return None,
        ["ashr", ty, ..] | ["sext", "i8" | "i16", _, "to", ty] if ["i16", "i32", "i64"].contains(&ty) => ty,
        _ => return None,
    };
    Some(format!("  {fresh} = {inst}\n  %{result} = {}", opaque(ty, fresh)))
}

/// Every LLVM lets NaNs pass an ordered test for inequality, if a ballot takes its outcome. It can make that test
/// out of two others, so only a single comparison of another kind is left in view.
fn hide_vote(result: &str, inst: &str, fresh: &str, sound_conditions: &HashSet<&str>) -> Option<String> {
    let (call, rest) = inst.split_once("@llvm.amdgcn.ballot.i32(i1 %")?;
    let (condition, attributes) =
        rest.split_once(')').filter(|(name, _)| !sound_conditions.contains(name))?;
    let lines = [
        format!("  {fresh}.word = zext i1 %{condition} to i32"),
        format!("  {fresh}.hidden = {}", opaque("i32", &format!("{fresh}.word"))),
        format!("  {fresh} = icmp ne i32 {fresh}.hidden, 0"),
        format!("  %{result} = {call}@llvm.amdgcn.ballot.i32(i1 {fresh}){attributes}"),
    ];
    Some(lines.join("\n"))
}

#[cfg(test)]
mod tests {
    /// What is handed to the assembly that hides it.
    fn hidden(inst: &str) -> Option<String> {
        let shielded = super::apply(&format!("  %7 = {inst}\n"));
        assert_eq!(shielded.matches("  %7 = ").count(), 1);
        Some(shielded.split_once(r#""=v,0"("#)?.1.split_once(") memory")?.0.into())
    }

    #[test]
    fn only_a_positive_zero_that_could_become_a_negation_is_hidden() {
        assert_eq!(hidden("fsub nnan ninf float 0.000000e+00, %x").unwrap(), "float 0.000000e+00");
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
    fn only_an_empty_block_that_joins_ways_back_is_kept() {
        let kept = |block: &str| {
            super::apply(&format!("define void @f() {{\nhead:\n  ret void\n{block}\n")).contains("sideeffect")
        };
        assert!(kept("latch: ; preds = %a, %b\n  %x = phi i32 [ 0, %a ], [ 1, %b ]\n  br label %head"));
        assert!(!kept("latch: ; preds = %a\n  br label %head"));
        assert!(!kept("latch: ; preds = %a, %b\n  br label %later"));
    }

    #[test]
    fn only_results_with_whole_bytes_of_sign_are_hidden() {
        let signed = ["ashr exact i32 %x, 8", "ashr i64 %x, %n", "sext i8 %x to i32"];
        let others = [
            "ashr i32 %x, 31",
            "ashr i64 %x, 2",
            "lshr i32 %x, 8",
            "sext i32 %x to i64",
            "sext i1 %x to i32",
        ];
        assert!(
            signed.map(hidden).iter().all(Option::is_some) && others.map(hidden).iter().all(Option::is_none)
        );
    }
}
