//! Which branches of `#if` the ported program can reach. Most macros are unknown, so most branches can be.

use super::{At, Kind, Run, Syntax};
use crate::Platform;
use crate::names::Names;

/// The compute capability that ported code takes itself to have, as in `compat/hip/versions.h`.
const PRESENTED_ARCHITECTURE: i64 = 890;
const CUDA_COMPILER: [&str; 3] = ["__CUDACC__", "__NVCC__", "__CUDA_ARCH__"];
const HIP_COMPILER: [&str; 3] = ["__HIPCC__", "__HIP__", "__HIP_DEVICE_COMPILE__"];
const LONGEST_CONDITION: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Live,
    /// For CUDA, and left out by a switch such as `USE_ROCM`. It is ported, for a build without that switch.
    Switched,
    /// Switched off, as by `#if 0`. It is ported all the same.
    Dead,
    /// Written for HIP already. It is left alone.
    Native,
    /// Written for the other platform, beside a branch for ours. It is left alone.
    Foreign,
}

impl Reach {
    /// Whether it is ported, and then compiled in some build.
    pub fn is_compiled(self) -> bool {
        self <= Self::Switched
    }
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
                    if to == Platform::Hip {
                        weigh_switch(&chain, &mut branches);
                    }
                }
            }
            _ => {}
        }
    }
    // Branches nest, so one that begins inside an earlier one of no more reach adds nothing.
    branches.sort_by_key(|&(run, reach)| (run.first.index, std::cmp::Reverse(reach)));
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

/// Whether it is a macro by which a program's own build chooses AMD, such as `USE_ROCM` or `GGML_USE_HIP`.
fn is_switch(name: &str) -> bool {
    !name.starts_with('_')
        && !name.starts_with("HIP_API")
        && !name.ends_with(['_', 'H'])
        && name.split('_').any(|part| matches!(part, "HIP" | "ROCM" | "HIPBLAS" | "AMDGPU"))
        && name
            .split('_')
            .any(|part| matches!(part, "USE" | "WITH" | "ENABLE" | "ENABLED" | "HAVE" | "HAS" | "BACKEND"))
}

/// Whether a branch's condition holds.
fn holds(hash: At, macros: &Macros) -> Option<bool> {
    let (name, condition) = (hash.next(), hash.next().next().up_to(hash.partner()));
    match name.text() {
        "else" => Some(true),
        "ifdef" | "elifdef" => macros.is_defined(condition.first),
        "ifndef" | "elifndef" => macros.is_defined(condition.first).map(|defined| !defined),
        _ if condition.len() > LONGEST_CONDITION => None,
        _ => macros.holds(condition),
    }
}

/// Finds the branches that a switch for AMD turns on, and those that it turns off.
fn weigh_switch<'a>(chain: &[At<'a>], branches: &mut Vec<(Run<'a>, Reach)>) {
    if !chain.iter().flat_map(|hash| hash.inside().tokens()).any(|token| is_switch(token.text())) {
        return;
    }
    let mut taken = [false; 2];
    for pair in chain.windows(2) {
        let is_excluded = [true, false].map(|is_on| {
            let holds = holds(pair[0], &Macros { to: Platform::Hip, undefined: &[], switches: Some(is_on) });
            let taken = &mut taken[usize::from(is_on)];
            std::mem::replace(taken, *taken || holds == Some(true)) || holds == Some(false)
        });
        match is_excluded {
            [false, true] => branches.push((pair[0].after().up_to(pair[1]), Reach::Native)),
            [true, false] => branches.push((pair[0].after().up_to(pair[1]), Reach::Switched)),
            _ => {}
        }
    }
}

/// Whether the branches of an `#if` on `__NVCC__` hold what any GPU's compiler must see: kernels, calls of the runtime,
/// or the choice between `__device__` and nothing. Otherwise they are about nvcc itself.
fn is_about_any_gpu<'a>(chain: &[At<'a>]) -> bool {
    let is_clue = |token: At| {
        let is_flag =
            token.is_macro_name() && ["GPU", "CUDA", "DEVICE"].iter().any(|word| token.text().contains(word));
        token.is_any(&["__global__", "<<<", "threadIdx", "__syncthreads", "atomicAdd"])
            || is_flag
            || Names::to(Platform::Hip).get(token.text()).is_some() && !token.text().starts_with("__")
            || token.is("__device__")
            || token.is("include") && token.in_directive()
    };
    let tokens = |pair: &[At<'a>]| pair[0].up_to(pair[1]).tokens().take(50 * LONGEST_CONDITION);
    // With device code on both sides, the other is for some other GPU's compiler.
    let has_device_code =
        |pair: &[At<'a>]| tokens(pair).any(|token| token.is("__device__") && !token.is_macro_name());
    chain.windows(2).flat_map(tokens).any(is_clue)
        && !(chain.len() > 2 && chain.windows(2).all(has_device_code))
}

fn weigh<'a>(chain: &[At<'a>], to: Platform, branches: &mut Vec<(Run<'a>, Reach)>) {
    let tokens = || chain.iter().flat_map(|hash| hash.inside().tokens());
    let (ours, theirs) = to.pick((HIP_COMPILER, CUDA_COMPILER), (CUDA_COMPILER, HIP_COMPILER));
    let names_platform = tokens().any(|token| names_amd(token.text()).is_some());
    let knows_both = tokens().any(|token| token.is_any(&ours)) || (to == Platform::Hip && names_platform);
    let is_for_nvcc =
        to == Platform::Hip && tokens().any(|token| token.is("__NVCC__")) && !is_about_any_gpu(chain);
    let undefined: &[&str] = if knows_both {
        &theirs[..]
    } else if is_for_nvcc {
        &["__NVCC__"]
    } else {
        &[]
    };
    let macros = Macros { to, undefined, switches: None };
    let chooses_platform = names_platform || tokens().any(|token| token.is_any(undefined));
    let (mut taken, mut taken_by_cuda) = (false, false);
    for pair in chain.windows(2) {
        let (name, branch) = (pair[0].next(), pair[0].after().up_to(pair[1]));
        let (condition, holds) = (name.next().up_to(pair[0].partner()), holds(pair[0], &macros));
        let for_cuda =
            self::holds(pair[0], &Macros { to: Platform::Cuda, undefined: &HIP_COMPILER, switches: None });
        if to == Platform::Hip && names_platform && (taken_by_cuda || for_cuda == Some(false)) {
            branches.push((branch, Reach::Native));
        }
        taken_by_cuda |= for_cuda == Some(true);
        if taken || holds == Some(false) {
            let reach =
                if chooses_platform || name.next().is_any(&ours) { Reach::Foreign } else { Reach::Dead };
            branches.push((branch, reach));
        }
        let kept = condition.tokens().filter(|token| token.is_any(undefined));
        branches.extend(kept.map(|token| (token.up_to(token.next()), Reach::Foreign)));
        taken |= holds == Some(true);
    }
}

struct Macros<'a> {
    to: Platform,
    undefined: &'a [&'a str],
    /// Whether the program's own switches for AMD are on.
    switches: Option<bool>,
}

impl Macros<'_> {
    fn is_defined(&self, name: At) -> Option<bool> {
        match (names_amd(name.text()), self.to) {
            (Some(true), Platform::Hip) => name.is("__HIP_PLATFORM_AMD__").then_some(true),
            (Some(amd), to) => Some(amd == (to == Platform::Hip)),
            (None, _) if name.is_any(self.undefined) => Some(false),
            (None, _) if is_switch(name.text()) => self.switches,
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
            [test, open] if test.is("__has_include") => {
                let name = String::from_iter(open.inside().tokens().map(At::text));
                let entry = Names::to(self.to).get(name.trim_matches(['<', '>', '"']))?;
                entry.replacement.is_none().then_some(false)
            }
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
