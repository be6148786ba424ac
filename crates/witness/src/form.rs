//! One instruction, and the features that it is a witness of.

use std::fmt;

use redden_sass::encode::TARGET;
use redden_sass::syntax::{Kind, Operand, Syntax};
use redden_sass::{Arch, Op, Pred, Reg};
use rustc_hash::FxHashMap;

/// An unguarded instruction, without the bits that schedule it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Form {
    pub text: String,
    pub word: u128,
}

impl Form {
    /// As a line of a listing. Only the bits tell one NaN from another.
    pub fn line(&self) -> String {
        format!("{} ; /* {:#018x} */", self.text, self.word as u64)
    }

    pub fn mnemonic(&self) -> &str {
        self.text.split([' ', '.']).next().unwrap_or_default()
    }

    /// What the binder makes of it.
    pub fn bind(&self, arch: Arch) -> Option<Op> {
        let listing = format!(".target {arch}\n{}\n{TARGET}:\nEXIT ;\n", self.line());
        let input = redden_sass::read("a form", listing.as_bytes(), &Default::default()).ok()?;
        let module = input.modules.first()?;
        Some(module.code(module.function_ids().next()?).ok()?.instructions.first()?.op.clone())
    }
}

/// An opcode with some traits: modifiers such as `.FTZ`, and facts about operands such as `2:-|c|`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Feature(pub String);

impl fmt::Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// How much is asked of a set of witnesses.
#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    /// Each modifier, and each form of each operand.
    Singles,
    /// Also each combination of modifiers, and each pair of a modifier or operand with an operand.
    Pairs,
}

/// Finds features. It remembers which modifiers matter.
#[derive(Default)]
pub struct Features {
    /// By spelling: the modifiers without which the binder would read something else.
    significant: FxHashMap<String, Vec<String>>,
}

impl Features {
    pub fn of(&mut self, form: &Form, arch: Arch, depth: Depth) -> Vec<Feature> {
        let Ok(syntax) = Syntax::parse(&form.text) else { return Vec::new() };
        let modifiers = syntax.modifiers.iter().map(|name| format!(".{name}"));
        let operands = operand_traits(&syntax);
        let wholes = operands.iter().flat_map(|operand| operand.whole.iter().chain(&operand.parts).cloned());
        let mut traits = Vec::from_iter([String::new()].into_iter().chain(modifiers).chain(wholes));
        if depth == Depth::Pairs {
            let significant = self.significant(form, &syntax, arch);
            traits.push(format!("{} only", significant.join(" ")));
            let mut earlier = significant.to_vec();
            for operand in operands {
                traits.extend(
                    operand
                        .parts
                        .iter()
                        .flat_map(|part| earlier.iter().map(move |other| format!("{other} {part}"))),
                );
                earlier.extend(operand.parts);
            }
        }
        Vec::from_iter(
            traits
                .iter()
                .map(|traits| Feature(format!("{} {}", syntax.mnemonic, traits.trim()).trim().into())),
        )
    }

    fn significant(&mut self, form: &Form, syntax: &Syntax, arch: Arch) -> &[String] {
        let (spelling, operands) = form.text.split_once(' ').unwrap_or((&form.text, ""));
        // What a texture's modifiers do depends on its shape and its registers.
        let has_word = syntax.operands.iter().any(|operand| matches!(operand.kind, Kind::Word(_)));
        let key = if has_word { &form.text } else { spelling };
        if !self.significant.contains_key(key) {
            let Some(op) = form.bind(arch) else { return &[] };
            let matters = |&(at, _): &(usize, &&str)| {
                let mut names = [&[syntax.mnemonic], &syntax.modifiers[..]].concat();
                names.remove(at + 1);
                Form { text: format!("{} {operands}", names.join(".")), ..*form }.bind(arch).as_ref()
                    != Some(&op)
            };
            let names =
                syntax.modifiers.iter().enumerate().filter(matters).map(|(_, name)| format!(".{name}"));
            self.significant.insert(key.into(), names.collect());
        }
        &self.significant[key]
    }
}

struct OperandTraits {
    /// Its kind with all its decorations.
    whole: Option<String>,
    /// Its kind, and each decoration alone.
    parts: Vec<String>,
}

/// Predicates are numbered apart from the rest, since some that are `PT` go unprinted: `1p2` is the second after
/// the first other operand.
fn operand_traits(syntax: &Syntax) -> Vec<OperandTraits> {
    let (mut others, mut predicates) = (0, 0);
    let describe = |operand: &Operand| {
        let position = if let Kind::Pred(_) = operand.kind {
            predicates += 1;
            format!("{others}p{predicates}")
        } else {
            (others, predicates) = (others + 1, 0);
            others.to_string()
        };
        let kinds = kinds(operand);
        let flags = [(operand.neg, "-"), (operand.abs, "||"), (operand.not, "~")];
        let flags =
            flags.into_iter().filter(|flag| flag.0 && !kinds.is_empty()).map(|flag| flag.1.to_owned());
        let parts =
            Vec::from_iter(flags.chain(operand.suffix.map(|name| format!(".{name}"))).chain(kinds.clone()));
        let parts = Vec::from_iter(parts.iter().map(|part| format!("{position}:{part}")));
        OperandTraits { whole: (parts.len() > 1).then(|| parts.join(" ")), parts }
    };
    syntax.operands.iter().map(describe).collect()
}

/// Only an address has several.
fn kinds(operand: &Operand) -> Vec<String> {
    let kind = match &operand.kind {
        Kind::Reg(Reg::Zero) | Kind::Reg(_) if operand.text.contains("UR") => "UR",
        Kind::Reg(_) => "R",
        Kind::Pred(Pred::True) => return Vec::new(),
        Kind::Pred(Pred::P(_)) => "P",
        Kind::Pred(Pred::U(_)) => "UP",
        Kind::Number(_) | Kind::AddressHalf(..) => "immediate",
        Kind::Symbolic(_) => "label",
        Kind::Constant { at, .. } if (at.base, at.uniform) == (Reg::Zero, Reg::Zero) => "constant",
        Kind::Constant { .. } => "indexed",
        Kind::Word(word) if word.starts_with('{') => "set",
        Kind::Word(word) if word.starts_with(['B', 'S']) && word.ends_with(|c: char| c.is_ascii_digit()) => {
            "barrier"
        }
        Kind::Word(word) => word,
        Kind::Memory(at) => {
            let base = format!("[R{}]", at.base_suffix.map_or(String::new(), |suffix| format!(".{suffix}")));
            let parts = [
                (at.base != Reg::Zero, base),
                (at.uniform != Reg::Zero, "[UR]".into()),
                ((at.base, at.uniform) == (Reg::Zero, Reg::Zero), "[absolute]".into()),
                (
                    at.offset.constant != 0 && (at.base, at.uniform) != (Reg::Zero, Reg::Zero),
                    "[offset]".into(),
                ),
            ];
            return parts.into_iter().filter_map(|(has, part)| has.then_some(part)).collect();
        }
    };
    vec![kind.into()]
}
