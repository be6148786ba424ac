//! Keeps instruction selection from taking quadratic time over a large kernel. The worker includes this file too.
//!
//! For each word that leaves its block, LLVM follows all its users, and theirs, to see whether it is a mask of lanes.
//! It stops at a value of another type, so each phi of words is passed through a float. That makes no code.

use std::fmt::Write;

/// A function with fewer phis is left alone, since what LLVM knows of a value's bits does not pass the float.
const MANY_PHIS: usize = 400;

pub fn cut(llvm: &str) -> String {
    let mut result = String::with_capacity(llvm.len());
    for function in llvm.split_inclusive("\n}\n") {
        if function.matches(" = phi i32 ").count() < MANY_PHIS {
            result += function;
            continue;
        }
        let mut cuts = String::new();
        for (number, line) in function.lines().enumerate() {
            // A value that has only a number must keep its place.
            let is_named = |(name, _): &(&str, &str)| name.contains(char::is_alphabetic);
            if let Some((name, incoming)) = line.split_once(" = phi i32 ").filter(is_named) {
                let fresh = format!("%redden.web{number}");
                _ = writeln!(result, "  {fresh} = phi i32 {incoming}");
                _ = writeln!(cuts, "  {fresh}.float = bitcast i32 {fresh} to float");
                _ = writeln!(cuts, "  {fresh}.frozen = freeze float {fresh}.float");
                _ = writeln!(cuts, "{name} = bitcast float {fresh}.frozen to i32");
                continue;
            }
            if !line.contains(" = phi ") {
                result.extend(cuts.drain(..));
            }
            _ = writeln!(result, "{line}");
        }
    }
    result
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_named_phis_of_a_large_function_are_cut_and_they_stay_first_in_their_block() {
        let block = "b:\n  %v = phi i32 [ 0, %a ]\n  %7 = phi i32 [ 1, %a ]\n  ret void\n";
        assert_eq!(super::cut(block), block);
        let large = super::cut(&block.repeat(super::MANY_PHIS));
        let results = large.lines().skip(1).take(5).filter_map(|line| line.split_whitespace().next());
        assert!(results.eq(["%redden.web1", "%7", "%redden.web1.float", "%redden.web1.frozen", "%v"]));
    }
}
