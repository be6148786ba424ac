//! The rules for build files. They work on words, line by line, and leave comments alone.

mod cmake;
mod flags;
mod setup;
mod variables;

use std::ops::Range;
use std::path::Path;

use crate::compat::Needs;
use crate::diagnostic::{self, Finding, Rule};
use crate::edits::Edits;
use crate::files::{self, Language};
use crate::source::Ported;
use crate::{Platform, encoding};

pub struct Context<'a> {
    pub to: Platform,
    /// The GPU to build for.
    pub target: &'a str,
    pub keep_names: bool,
    /// What a source file of this name is called after the port, if that is not told by its ending.
    pub renamed: &'a dyn Fn(&str) -> Option<String>,
}

/// A stretch between blanks, quotes and brackets.
#[derive(Clone, Copy)]
struct Word<'a> {
    at: usize,
    text: &'a str,
}

impl Word<'_> {
    fn span(self) -> Range<usize> {
        self.at..self.at + self.text.len()
    }
}

struct Porter<'a> {
    context: &'a Context<'a>,
    text: &'a str,
    is_cmake: bool,
    edits: Edits,
    findings: Vec<(usize, Finding)>,
}

pub fn port(path: &Path, original: &[u8], context: &Context) -> Ported {
    let text = &encoding::ascii(original);
    let (lowered, language) = (text.to_ascii_lowercase(), files::language(path));
    let is_cmake = language == Language::CMake;
    let mut porter = Porter { context, text, is_cmake, edits: Edits::default(), findings: Vec::new() };
    let clues = context.to.pick(&["nvcc", "cuda", ".cu"][..], &["hip", "rocm"][..]);
    match clues.iter().find(|&clue| lowered.contains(clue)) {
        None => {}
        Some(_) if language == Language::CMake => porter.cmake(),
        Some(_) if language == Language::Commands => {
            let is_command = |words: &Vec<Word>| {
                // NVIDIA's other compilers share some of nvcc's flags.
                let others = ["echo", "nvfortran", "pgfortran", "pgf90", "nvc", "nvc++"];
                !words.iter().take(2).any(|word| others.contains(&word.text.trim_start_matches('@')))
            };
            let mut lines = lines(text, |line| line.ends_with('\\'));
            lines.retain(is_command);
            porter.flip_switches(&lines);
            for (words, is_for_gpu) in lines.iter().zip(variables::lines_for_gpu(&lines)) {
                porter.command(words, is_for_gpu);
            }
        }
        Some(_) if language == Language::Setup => porter.setup(),
        Some(_) => porter.unknown_kind(),
    }
    let diagnostics = diagnostic::locate(path, original, porter.findings);
    Ported { text: porter.edits.apply(original), needs: Needs::default(), diagnostics }
}

/// The words of each logical line, without its comment.
fn lines<'a>(text: &'a str, mut continues: impl FnMut(&str) -> bool) -> Vec<Vec<Word<'a>>> {
    let (mut lines, mut at, mut is_open) = (Vec::<Vec<Word>>::new(), 0, false);
    for line in text.split_inclusive('\n') {
        let starts_comment = |&(index, _): &(usize, _)| {
            line[..index].chars().next_back().is_none_or(|c| c.is_whitespace() || c == ')')
        };
        let code = line[..line.match_indices('#').find(starts_comment).map_or(line.len(), |found| found.0)]
            .trim_end();
        lines.extend((!is_open).then(Vec::new));
        lines.last_mut().into_iter().for_each(|words| split(code, at, words));
        (at, is_open) = (at + line.len(), continues(code));
    }
    lines
}

/// `$(NAME)` stays within its word.
fn split<'a>(code: &'a str, offset: usize, words: &mut Vec<Word<'a>>) {
    let (mut start, mut depth) = (0, 0);
    for (index, letter) in code.char_indices().chain([(code.len(), ' ')]) {
        let is_variable = letter == '(' && code[..index].ends_with('$') || letter == ')' && depth > 0;
        if is_variable {
            depth += if letter == '(' { 1 } else { -1 };
        } else if letter.is_whitespace() || "\"'();\\".contains(letter) {
            words.extend((start < index).then(|| Word { at: offset + start, text: &code[start..index] }));
            (start, depth) = (index + 1, 0);
        }
    }
}

impl Porter<'_> {
    /// A build file that is not ported is at fault only if it names the compiler or a file that is renamed.
    fn unknown_kind(&mut self) {
        let [compiler, ending] = self.context.to.pick(["nvcc", ".cu"], ["hipcc", ".hip"]);
        let clues = [compiler.into(), format!("{ending}\""), format!("{ending}'")];
        let (lowered, count) = (self.text.to_ascii_lowercase(), if self.context.keep_names { 1 } else { 3 });
        if let Some(at) = clues[..count].iter().filter_map(|clue| lowered.find(clue)).min() {
            let advice = "Change its compiler, flags and file names by hand; --keep-names renames no file.";
            self.findings
                .push((at, Finding::warning(Rule::Build, "this kind of build file is not ported", advice)));
        }
    }

    fn replace(&mut self, word: Word, text: &str) {
        if word.text != text {
            self.edits.replace(word.span(), text);
        }
    }

    /// The names of sources, the compiler and its folders, wherever they are in a word.
    fn with_paths(&self, word: &str) -> String {
        let to = self.context.to;
        let (was_cudas, mut word) = (word.to_ascii_lowercase().contains("cuda"), word.to_owned());
        let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let mut swap = |old: &str, new: &str, follows_name: bool| {
            let is_whole = |&at: &usize| {
                let (before, after) = (&word[..at], &word[at + old.len()..]);
                let is_joined = if follows_name {
                    after.starts_with(".h")
                } else {
                    after.starts_with('.') || before.ends_with(is_name) && !old.starts_with('/')
                };
                !is_joined && !after.starts_with(|c| is_name(c) || c == '-')
            };
            let places = Vec::from_iter(word.match_indices(old).map(|found| found.0).filter(is_whole));
            places.into_iter().rev().for_each(|at| word.replace_range(at..at + old.len(), new));
        };
        files::endings(to).filter(|_| !self.context.keep_names).for_each(|(old, new)| swap(old, new, true));
        let [compiler, home] =
            [("nvcc", "hipcc"), ("/usr/local/cuda", "/opt/rocm")].map(|pair| to.pick(pair, (pair.1, pair.0)));
        swap(compiler.0, compiler.1, false);
        swap(home.0, home.1, false);
        if to == Platform::Hip {
            if let Some((before, version)) = word.split_once("/usr/local/cuda-") {
                word = format!(
                    "{before}/opt/rocm{}",
                    version.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.')
                );
            }
            if was_cudas {
                word = word.replace("/lib64", "/lib");
            }
        }
        let start = word.rfind(['/', '=', ':']).map_or(0, |at| at + 1);
        (self.context.renamed)(&word[start..]).map_or(word.clone(), |name| word[..start].to_owned() + &name)
    }
}
