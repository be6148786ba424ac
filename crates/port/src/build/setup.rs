//! The `setup.py` of an extension for PyTorch, whose `CUDAExtension` builds for ROCm too. Only strings change.

use super::{Porter, Word};
use crate::Platform;
use crate::diagnostic::{Finding, Rule};

/// The contents of the strings that open and close on one line, outside comments.
fn strings(text: &str) -> Vec<Word<'_>> {
    let (mut strings, mut at) = (Vec::new(), 0);
    while let Some(found) = text[at..].find(['"', '\'', '#']) {
        let (start, mark) = (at + found + 1, &text[at + found..][..1]);
        let closer = if text[start - 1..].starts_with(&mark.repeat(3)) {
            mark.repeat(3)
        } else {
            mark.replace('#', "\n")
        };
        let start = start + closer.len() - 1;
        let is_unescaped = |&(end, _): &(usize, _)| mark == "#" || !text[..start + end].ends_with('\\');
        let Some((length, _)) = text[start..].match_indices(&closer).find(is_unescaped) else { break };
        strings.extend((closer == mark).then(|| Word { at: start, text: &text[start..start + length] }));
        at = start + length + closer.len();
    }
    strings
}

impl Porter<'_> {
    pub(super) fn setup(&mut self) {
        if self.context.to == Platform::Cuda || !self.text.contains("CUDAExtension") {
            return self.unknown_kind();
        }
        let (strings, mut has_target, mut next) = (strings(self.text), false, 0);
        while let Some(&word) = strings.get(next) {
            next += 1;
            // A flag's value may be the next string of the list.
            let is_listed = |other: &&Word| self.text[word.span().end + 1..other.at - 1].trim() == ",";
            let words =
                Vec::from_iter([word].into_iter().chain(strings.get(next).filter(is_listed).copied()));
            match self.listed_flag(&words, &mut has_target) {
                Some((count, flags)) => {
                    let (quote, end) = (&self.text[word.at - 1..word.at], words[count - 1].span().end + 1);
                    let quoted =
                        Vec::from_iter(flags.split_whitespace().map(|flag| [quote, flag, quote].concat()));
                    let is_formatted = self.text[..word.at - 1].ends_with('f');
                    // An empty argument would be taken for a file, and the string may be all that a call has.
                    let text = if quoted.is_empty() {
                        [quote, "-Wno-unused-command-line-argument", quote].concat()
                    } else {
                        quoted.join(", ")
                    };
                    if is_formatted && count > 1 || self.text[end..].trim_start().starts_with(['+', '%', '.'])
                    {
                        let finding = Finding::error(
                            Rule::Build,
                            format!("cannot port the flag {}", word.text),
                            "It is put together from pieces; give hipcc's in its place.",
                        );
                        self.findings.push((word.at, finding));
                    } else {
                        self.edits.replace(word.at - 1..end, text);
                    }
                    next += count - 1;
                }
                None if word.text != "nvcc" => self.replace(word, &self.with_paths(word.text)),
                None => {}
            }
        }
    }
}
