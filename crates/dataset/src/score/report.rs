//! The HTML report: one file, which loads nothing else.

use std::collections::BTreeMap;
use std::fmt::{self, Write as _};
use std::io::{self, Write};
use std::path::Path;

use anyhow::Result;

use super::excerpt::Excerpt;
use super::{Question, Summary};
use crate::judge::{Mark, Score};
use crate::table::Output;

/// These keep the report small enough for a browser, however large the dataset.
const MOST_OF_A_VERDICT: u64 = 100;
const MOST_LINES: usize = 400;
const MOST_CHARACTERS: usize = 2000;

/// Text from the dataset, which must stay text.
struct Text<'a>(&'a str);

impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut characters = self.0.chars();
        characters.by_ref().take(MOST_CHARACTERS).try_for_each(|c| match c {
            '&' | '<' | '>' | '"' | '\'' => write!(f, "&#{};", u32::from(c)),
            c if c.is_control() && !c.is_whitespace() => f.write_char(char::REPLACEMENT_CHARACTER),
            c => f.write_char(c),
        })?;
        characters.next().map_or(Ok(()), |_| f.write_char('…'))
    }
}

pub struct Report {
    /// Spools the answers, since the summary above them is known last.
    output: Output,
    seen: BTreeMap<Mark, u64>,
}

impl Report {
    pub fn create(path: &Path) -> Result<Self> {
        Ok(Self { output: Output::create(path)?, seen: BTreeMap::new() })
    }

    pub(super) fn add(
        &mut self,
        place: &str,
        question: &Question,
        answer: usize,
        score: &Score,
    ) -> Result<()> {
        let Score { verdict, reason, coverage, instructions, reference_instructions, .. } = score;
        let seen = self.seen.entry(*verdict).or_default();
        *seen += 1;
        if *seen > MOST_OF_A_VERDICT {
            return Ok(());
        }
        let (out, kernel) = (&mut self.output.spool, score.worst());
        let open = if *seen == 1 && *verdict == Mark::Differ { " open" } else { "" };
        let name = Text(kernel.map_or("", |kernel| &kernel.demangled));
        writeln!(out, "<details class=\"{verdict}\"{open}>")?;
        writeln!(out, "<summary><b>{verdict}</b> {} <code>{name}</code></summary>", Text(place))?;
        if !reason.is_empty() {
            writeln!(out, "<pre class=\"reason\">{}</pre>", Text(reason))?;
        }
        if let Some(launch) = kernel.and_then(|kernel| kernel.difference.as_ref()?.launch.as_ref()) {
            writeln!(out, "<p>Launch: {}</p>", Text(launch))?;
        }
        if *verdict == Mark::Agree {
            write!(out, "<p>{:.0}% of the SASS instructions were reached.", 100.0 * coverage)?;
            if *instructions > 0 {
                write!(
                    out,
                    " It ran {instructions} wave instructions, and the reference {reference_instructions}."
                )?;
            }
            writeln!(out, "</p>")?;
        }
        writeln!(out, "<div class=\"sides\">")?;
        side(out, "SASS", &Excerpt::of_sass(question, score))?;
        side(out, "RDNA3", &Excerpt::of_answer(question, answer, score))?;
        Ok(writeln!(out, "</div></details>")?)
    }

    pub fn finish(self, name: &str, summary: &Summary) -> Result<()> {
        self.output.finish(|mut answers, out| {
            out.write_all(include_bytes!("report.html"))?;
            writeln!(out, "<title>Scores of {0}</title>\n<h1>Scores of {0}</h1>\n<dl>", Text(name))?;
            let sizes = [("rows", summary.rows), ("answers", summary.answers)];
            for (name, value) in
                sizes.map(|(name, size)| (name.into(), size.to_string())).into_iter().chain(summary.figures())
            {
                writeln!(out, "<div><dt>{name}</dt><dd>{value}</dd></div>")?;
            }
            writeln!(out, "</dl>\n<fieldset><legend>Show</legend>")?;
            for (verdict, count) in summary.counts() {
                let input = format!("<input type=\"checkbox\" id=\"{verdict}\" checked>");
                writeln!(out, "<label class=\"{verdict}\">{input} <b>{verdict}</b> {count}</label>")?;
            }
            writeln!(out, "</fieldset>")?;
            if self.seen.values().any(|&seen| seen > MOST_OF_A_VERDICT) {
                writeln!(out, "<p>The first {MOST_OF_A_VERDICT} answers with each verdict are shown.</p>")?;
            }
            Ok(io::copy(&mut answers, out).map(drop)?)
        })
    }
}

fn side(out: &mut impl Write, title: &str, Excerpt { text, focus, mark }: &Excerpt) -> io::Result<()> {
    let length = text.lines().count();
    let first = focus.saturating_sub(MOST_LINES / 4).min(length.saturating_sub(MOST_LINES));
    write!(out, "<section><h2>{title}")?;
    if length > MOST_LINES {
        write!(out, " <small>lines {} to {} of {length}</small>", first + 1, first + MOST_LINES)?;
    }
    mark.iter().try_for_each(|mark| write!(out, " <small>marked: {mark}</small>"))?;
    writeln!(out, "</h2><pre tabindex=\"0\">")?;
    for (number, line) in text.lines().enumerate().skip(first).take(MOST_LINES) {
        match (number == *focus, mark) {
            (true, Some(_)) => writeln!(out, "<mark class=\"focus\">{}</mark>", Text(line))?,
            (true, None) => writeln!(out, "<span class=\"focus\">{}</span>", Text(line))?,
            (false, _) => writeln!(out, "{}", Text(line))?,
        }
    }
    writeln!(out, "</pre></section>")
}
