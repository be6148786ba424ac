//! Which branches of `#if` the ported program can reach. Most macros are unknown, so most branches can be.

use super::{At, Kind, Run, Syntax};
use crate::Platform;

/// The compute capability that ported code takes itself to have, as in `compat/hip/versions.h`.
const PRESENTED_ARCHITECTURE: i64 = 890;
const CUDA_COMPILER: [&str; 3] = ["__CUDACC__", "__NVCC__", "__CUDA_ARCH__"];
const HIP_COMPILER: [&str; 3] = ["__HIPCC__", "__HIP__", "__HIP_DEVICE_COMPILE__"];
const LONGEST_CONDITION: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Live,
    /// Switched off, as by `#if 0`. It is ported all the same.
    Dead,
    /// Written for the other platform, beside a branch for ours. It is left alone.
    Foreign,
}

/// The reach of each token.
pub fn reach(syntax: &Syntax, to: Platform) -> Vec<Reach> {
    let mut branches = Vec::new();
    let mut open: Vec<Vec<At>> = Vec::new();
    let mut reach = vec![Reach::Live; syntax.tokens.len()];
    for hash in syntax.directives() {
        match hash.next().text() {
            "if" | "ifdef" | "ifndef" => open.push(vec![hash]),
            "elif" | "else" | "elifdef" | "elifndef" => {
                open.last_mut().into_iter().for_each(|chain| chain.push(hash))
            }
            "endif" => {
                if let Some(mut chain) = open.pop() {
                    chain.push(hash);
                    weigh(&chain, to, &mut branches);
                }
            }
            _ => {}
        }
    }
    // Branches nest, so one that begins inside an earlier one of no more reach adds nothing.
    branches.sort_by_key(|(run, _)| run.first.index);
    for (run, its_reach) in branches {
        if reach[run.first.index] < its_reach {
            reach[run.first.index..run.end.index].fill(its_reach);
        }
    }
    reach
}

/// `Some(true)` for a macro that only AMD's platform defines, and `Some(false)` for one of NVIDIA's.
fn names_amd(name: &str) -> Option<bool> {
    match name {
        "__HIP_PLATFORM_AMD__" | "__HIP_PLATFORM_HCC__" | "__AMDGCN__" | "__AMDGPU__" => Some(true),
        "__HIP_PLATFORM_NVIDIA__" | "__HIP_PLATFORM_NVCC__" => Some(false),
        _ => (name.starts_with("__gfx") || name.starts_with("__GFX")).then_some(true),
    }
}

fn weigh<'a>(chain: &[At<'a>], to: Platform, branches: &mut Vec<(Run<'a>, Reach)>) {
    let tokens = || chain.iter().flat_map(|hash| hash.inside().tokens());
    let (ours, theirs) = to.pick((HIP_COMPILER, CUDA_COMPILER), (CUDA_COMPILER, HIP_COMPILER));
    let names_platform = tokens().any(|token| names_amd(token.text()).is_some());
    let knows_both = tokens().any(|token| token.is_any(&ours)) || (to == Platform::Hip && names_platform);
    let macros = Macros { to, undefined: if knows_both { &theirs } else { &[] } };
    let chooses_platform = names_platform || (knows_both && tokens().any(|token| token.is_any(&theirs)));
    let mut taken = false;
    for pair in chain.windows(2) {
        let name = pair[0].next();
        let condition = name.next().up_to(pair[0].partner());
        let holds = match name.text() {
            "else" => Some(true),
            "ifdef" | "elifdef" => macros.is_defined(condition.first),
            "ifndef" | "elifndef" => macros.is_defined(condition.first).map(|defined| !defined),
            _ if condition.len() > LONGEST_CONDITION => None,
            _ => macros.holds(condition),
        };
        if taken || holds == Some(false) {
            let reach =
                if chooses_platform || name.next().is_any(&ours) { Reach::Foreign } else { Reach::Dead };
            branches.push((pair[0].after().up_to(pair[1]), reach));
        }
        if knows_both {
            let kept = condition.tokens().filter(|token| token.is_any(&theirs));
            branches.extend(kept.map(|token| (token.up_to(token.next()), Reach::Foreign)));
        }
        taken |= holds == Some(true);
    }
}

struct Macros<'a> {
    to: Platform,
    undefined: &'a [&'a str],
}

impl Macros<'_> {
    fn is_defined(&self, name: At) -> Option<bool> {
        match (names_amd(name.text()), self.to) {
            (Some(true), Platform::Hip) => name.is("__HIP_PLATFORM_AMD__").then_some(true),
            (Some(amd), to) => Some(amd == (to == Platform::Hip)),
            (None, _) if name.is_any(self.undefined) => Some(false),
            // In a file that knows both compilers, the host's own sees neither branch.
            (None, to) => (to == Platform::Hip && name.is_any(&HIP_COMPILER[..2])).then_some(true),
        }
    }

    /// Three-valued logic over `||`, `&&`, `!`, `defined`, and comparisons with the architecture.
    fn holds(&self, condition: Run) -> Option<bool> {
        for (operator, decisive) in [("||", true), ("&&", false)] {
            let parts = condition.split(operator);
            if parts.len() > 1 {
                let values: Vec<_> = parts.into_iter().map(|part| self.holds(part)).collect();
                let all_known = !values.contains(&None);
                return if values.contains(&Some(decisive)) {
                    Some(decisive)
                } else {
                    all_known.then_some(!decisive)
                };
            }
        }
        let outer: Vec<_> = condition.outer().collect();
        match outer[..] {
            [not, operand, ..]
                if not.is("!") && outer.iter().skip(1).all(|token| token.kind() != Kind::Punctuation) =>
            {
                self.holds(operand.up_to(condition.end)).map(|holds| !holds)
            }
            [open] if open.is("(") => self.holds(open.inside()),
            [defined, name] if defined.is("defined") => {
                self.is_defined(if name.is("(") { name.next() } else { name })
            }
            [value] => value.integer().map(|value| value != 0).or(self.is_defined(value)),
            [name, operator, number] => {
                let is_architecture =
                    name.is_any(&["__CUDA_ARCH__", "REDDEN_CUDA_ARCH"]) && self.to == Platform::Hip;
                // A comparison with a small number only asks whether this is device code.
                let number = number.integer().filter(|&number| number >= 100)?;
                match self.is_defined(name) {
                    Some(false) => compare(0, operator.text(), number),
                    _ => compare(PRESENTED_ARCHITECTURE, operator.text(), number).filter(|_| is_architecture),
                }
            }
            _ => None,
        }
    }
}

fn compare(left: i64, operator: &str, right: i64) -> Option<bool> {
    Some(match operator {
        "<" => left < right,
        "<=" => left <= right,
        ">" => left > right,
        ">=" => left >= right,
        "==" => left == right,
        "!=" => left != right,
        _ => return None,
    })
}
