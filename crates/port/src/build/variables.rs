//! What a build file keeps in its variables: the GPU's compiler, its flags, and the choice of platform.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Porter, Word};

const HOST_COMPILERS: [&str; 6] = ["cc", "c++", "gcc", "g++", "CC", "CXX"];
/// Make's own rules give each compiler these.
const IMPLICIT: [(&str, &str); 2] = [("CC", "CFLAGS"), ("CXX", "CXXFLAGS")];

/// The variable that a line of make or shell sets, and the words of its value.
fn assignment<'a>(words: &[Word<'a>]) -> Option<(&'a str, Vec<Word<'a>>)> {
    let words = &words[words.iter().position(|word| !matches!(word.text, "export" | "override"))?..];
    let sign = words.iter().take(2).position(|word| word.text.contains('='))?;
    let (before, after) = words[sign].text.split_once('=')?;
    let before = before.trim_end_matches([':', '?', '+']);
    let name = if sign == 0 { before } else { before.is_empty().then_some(words[0].text)? };
    let first = Word { at: words[sign].span().end - after.len(), text: after };
    let value =
        [first].into_iter().filter(|word| !word.text.is_empty()).chain(words[sign + 1..].iter().copied());
    Some((name, value.collect()))
}

/// The variables in `$(A)`, `${B}` and `$C`.
fn references<'a>(words: &[Word<'a>]) -> impl Iterator<Item = &'a str> {
    let name = |rest: &'a str| {
        rest.trim_start_matches(['(', '{']).split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next()
    };
    words.iter().flat_map(|word| word.text.split('$').skip(1)).filter_map(name)
}

/// These, and all that they lead to.
fn closure<'a>(mut pending: Vec<&'a str>, steps: &FxHashMap<&'a str, Vec<&'a str>>) -> FxHashSet<&'a str> {
    let mut found = FxHashSet::default();
    while let Some(name) = pending.pop() {
        if found.insert(name) {
            pending.extend(steps.get(name).into_iter().flatten());
        }
    }
    found
}

/// For each line of make or shell, whether it runs the GPU's compiler, or sets flags that no other compiler gets.
pub fn lines_for_gpu(lines: &[Vec<Word>]) -> Vec<bool> {
    let is_compiler = |word: &Word| word.text.ends_with("nvcc") || word.text.ends_with("hipcc");
    let (mut parts, mut wholes) = (FxHashMap::<_, Vec<_>>::default(), FxHashMap::<_, Vec<_>>::default());
    let mut compilers = Vec::new();
    for (name, value) in lines.iter().filter_map(|words| assignment(words)) {
        parts.entry(name).or_default().extend(references(&value));
        references(&value).for_each(|part| wholes.entry(part).or_default().push(name));
        compilers.extend(value.iter().any(is_compiler).then_some(name));
    }
    let compilers = closure(compilers, &wholes);
    let runs_compiler = |words: &[Word]| {
        words.iter().any(is_compiler) || references(words).any(|name| compilers.contains(name))
    };
    let implicit = IMPLICIT.iter().filter(|(compiler, _)| compilers.contains(compiler));
    let (mut given, mut shared) = (Vec::from_iter(implicit.map(|pair| pair.1)), Vec::new());
    for words in lines.iter().filter(|words| !words.is_empty() && assignment(words).is_none()) {
        if runs_compiler(words) {
            given.extend(references(words));
        } else if HOST_COMPILERS.contains(&references(&words[..1]).next().unwrap_or(words[0].text)) {
            shared.extend(references(words));
        }
    }
    let (given, shared) = (closure(given, &parts), closure(shared, &parts));
    let is_for_gpu = |words: &Vec<Word>| match assignment(words) {
        Some((name, _)) => given.contains(name) && !shared.contains(name),
        None => runs_compiler(words),
    };
    lines.iter().map(is_for_gpu).collect()
}

impl<'a> Porter<'a> {
    /// In a build for both platforms, a variable that is set to the old one gets the new. Returns those variables.
    pub(super) fn flip_switches(&mut self, lines: &[Vec<Word<'a>>]) -> FxHashSet<&'a str> {
        let (ours, theirs) = (self.context.to.name(), self.context.to.other().name());
        let is_choice = |words: &&Vec<Word>| {
            let is_test = |word: &Word| matches!(word.text, "ifeq" | "ifneq" | "STREQUAL");
            words.iter().any(is_test) && words.iter().any(|word| word.text.trim_matches(',') == ours)
                || words.first().is_some_and(|word| word.text == "enable_language")
        };
        let tested = lines.iter().filter(is_choice);
        let tested = FxHashSet::from_iter(
            tested.flat_map(|words| references(words).chain(words.iter().map(|word| word.text))),
        );
        let mut switches = FxHashSet::default();
        for words in lines {
            let (name, value) = match (&words[..], assignment(words)) {
                ([set, name, value, rest @ ..], _)
                    if set.text == "set" && rest.first().is_none_or(|word| word.text == "CACHE") =>
                {
                    (name.text, *value)
                }
                (_, Some((name, value))) if value.len() == 1 => (name, value[0]),
                _ => continue,
            };
            if tested.contains(name) && [ours, theirs].contains(&value.text) {
                self.replace(value, ours);
                switches.insert(name);
            }
        }
        switches
    }
}
