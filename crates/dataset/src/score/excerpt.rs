//! What the report shows of each side, and which line it marks.

use redden_verify::{Difference, Evidence, KernelReport, counterpart};

use super::Question;
use crate::answer;
use crate::judge::{Mark, Reference, Score};
use crate::original::Original;

pub struct Excerpt {
    pub text: String,
    /// Where to look: a line, from 0.
    pub focus: usize,
    /// Why that line is marked, if it is.
    pub mark: Option<&'static str>,
}

impl Excerpt {
    fn new(text: &str, place: Option<(usize, Option<&'static str>)>) -> Self {
        let (focus, mark) = place.unwrap_or_default();
        Self { text: text.into(), focus, mark }
    }

    /// The kernel that decided the verdict, as redden read it, since a dataset may have it all on one line.
    pub fn of_sass(question: &Question, score: &Score) -> Self {
        let listing = |KernelReport { name, .. }: &KernelReport| {
            let original = Original::read(question.sides.sass()).ok()?;
            let (module, id) = original.kernels().find(|&(module, id)| module.function(id).name == *name)?;
            module.listing(id).ok()
        };
        let Some((text, kernel)) = score.worst().and_then(|kernel| Some((listing(kernel)?, kernel))) else {
            return Self::new(question.sides.sass().listing, None);
        };
        let place = match &kernel.difference {
            Some(Difference { evidence: Evidence::Memory { stored_by: Some(writer), .. }, .. }) => {
                let address = format!("/*{:04x}*/", writer.offset);
                let line = text
                    .lines()
                    .position(|line| line.contains(&address) && line.contains(&writer.instruction));
                line.map(|line| (line, Some("the store whose value comes out wrong")))
            }
            _ => None,
        };
        Self::new(&text, place)
    }

    pub fn of_answer(question: &Question, answer: usize, score: &Score) -> Self {
        let cell = &*question.answers[answer];
        let place = || {
            if score.verdict == Mark::Invalid {
                let number =
                    score.reason.lines().find_map(|line| line.strip_prefix("line ")?.split(':').next())?;
                return Some((number.parse::<usize>().ok()?.checked_sub(1)?, Some("the first error")));
            }
            let (kernel, differs) = (&score.worst()?.name, score.verdict == Mark::Differ);
            let own = statements(cell, kernel)?;
            let reference = if let Reference::Given(cell) = question.reference() {
                statements(cell, kernel)
            } else {
                None
            };
            // The labels may be spelled differently, so the comparison starts after them.
            let mut pairs = own.iter().zip(reference.iter().flatten()).skip(1);
            Some(match pairs.find(|(own, reference)| differs && own.1 != reference.1) {
                Some((own, _)) => (own.0, Some("the first line that departs from the reference")),
                None => (own.first()?.0, differs.then_some("the kernel that differs")),
            })
        };
        Self::new(cell, place())
    }
}

/// From a kernel's label on, each line that says something: its number, and its words without comments.
fn statements(cell: &str, kernel: &str) -> Option<Vec<(usize, String)>> {
    let words =
        |line: &str| Vec::from_iter(line.split(';').take(1).flat_map(str::split_whitespace)).join(" ");
    let assembly = answer::assembly(cell).ok()?;
    let mut lines: Vec<_> =
        assembly.lines().map(words).enumerate().filter(|(_, line)| !line.is_empty()).collect();
    let names = Vec::from_iter(lines.iter().filter_map(|(_, line)| line.strip_prefix(".amdhsa_kernel ")));
    let label = format!("{}:", names.get(counterpart(kernel, &names).or((names.len() == 1).then_some(0))?)?);
    let start = lines.iter().position(|(_, line)| *line == label)?;
    Some(lines.split_off(start))
}
