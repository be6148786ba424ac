//! The rules for C++. Each looks at one token and its surroundings, and asks for an edit, a section of the
//! compatibility header, or a diagnostic.

mod includes;
mod lockstep;
mod names;
mod own;
mod to_cuda;
mod to_hip;

use std::path::Path;

use rustc_hash::FxHashSet;

pub use self::includes::{Include, Local};
use self::own::Own;
use self::to_hip::Clues;
use crate::compat::Needs;
use crate::diagnostic::{self, Diagnostic, Finding, Rule};
use crate::edits::Edits;
use crate::encoding::Utf16;
use crate::names::Names;
use crate::syntax::{self, At, Kind, MAX_BYTES, MAX_NESTING, Reach, Syntax, TooDeep};
use crate::{Platform, files};

/// What other files need to know about one.
#[derive(Debug, Default)]
pub struct Survey {
    pub includes: Vec<Include>,
    /// The platform's names that it declares for purposes of its own.
    pub own: FxHashSet<String>,
    pub has_device_code: bool,
    /// Whether it speaks of a default stream for each thread.
    pub per_thread_streams: bool,
}

impl Survey {
    pub fn of_build_file(text: &[u8]) -> Self {
        let clues = ["per-thread", "PER_THREAD_DEFAULT", "cudaStreamPerThread"];
        let per_thread_streams =
            clues.iter().any(|clue| memchr::memmem::find(text, clue.as_bytes()).is_some());
        Self { per_thread_streams, ..Self::default() }
    }

    pub fn of(text: &[u8], to: Platform) -> Self {
        let decoded = Utf16::decode(text);
        let Ok(syntax) = parse(decoded.as_ref().map_or(text, |(_, text)| text.as_bytes())) else {
            return Self::default();
        };
        Self {
            includes: syntax.directives().filter_map(|hash| Some(Include::at(hash, &syntax)?.0)).collect(),
            own: Own::find(&syntax, &syntax::reach(&syntax, to), to).global,
            has_device_code: has_device_code(&syntax),
            ..Self::of_build_file(syntax.text().as_bytes())
        }
    }
}

/// Where a file stands among the others.
pub struct Place<'a> {
    pub path: &'a Path,
    /// [`Survey::own`] of the headers that it includes.
    pub inherited: &'a FxHashSet<String>,
    /// How it would include the compatibility header.
    pub header: String,
    /// [`Survey::per_thread_streams`] of any file.
    pub per_thread_streams: bool,
    pub find_local: &'a dyn Fn(&Include) -> Local,
}

pub struct Ported {
    pub text: Vec<u8>,
    pub needs: Needs,
    pub diagnostics: Vec<Diagnostic>,
}

fn parse(text: &[u8]) -> Result<Syntax, (usize, Finding)> {
    let refusal =
        |message: String| Finding::error(Rule::Unreadable, message, "It was left as it is; split it.");
    if text.len() > MAX_BYTES {
        return Err((0, refusal(format!("the file is larger than the limit of {} MiB", MAX_BYTES >> 20))));
    }
    if let Some(at) = memchr::memchr(0, text) {
        let advice = "It was left as it is. Save it as UTF-8, or as UTF-16 with a byte-order mark.";
        return Err((at, Finding::error(Rule::Unreadable, "the file holds a zero byte", advice)));
    }
    Syntax::parse(text)
        .map_err(|TooDeep(at)| (at, refusal(format!("brackets nest more than {MAX_NESTING} deep"))))
}

fn has_device_code(syntax: &Syntax) -> bool {
    syntax.all().any(|token| token.is_any(&["__global__", "__device__", "<<<", "hipLaunchKernelGGL"]))
}

pub fn port(text: &[u8], to: Platform, place: &Place) -> Ported {
    if let Some((encoding, decoded)) = Utf16::decode(text) {
        let ported = port(decoded.as_bytes(), to, place);
        return Ported { text: encoding.encode(&ported.text), ..ported };
    }
    let (edits, needs, findings) = match parse(text) {
        Ok(syntax) => Porter::new(&syntax, text, to, place).run(),
        Err(finding) => (Edits::default(), Needs::default(), vec![finding]),
    };
    Ported { text: edits.apply(text), needs, diagnostics: diagnostic::locate(place.path, text, findings) }
}

struct Porter<'a> {
    syntax: &'a Syntax,
    original: &'a [u8],
    to: Platform,
    place: &'a Place<'a>,
    names: &'static Names,
    reach: Vec<Reach>,
    own: Own<'a>,
    clues: Clues<'a>,
    /// Whether this is device code for the other platform, whose intrinsics must keep their meaning.
    has_intrinsics: bool,
    edits: Edits,
    needs: Needs,
    first_need: Option<At<'a>>,
    findings: Vec<(usize, Finding)>,
}

impl<'a> Porter<'a> {
    fn new(syntax: &'a Syntax, original: &'a [u8], to: Platform, place: &'a Place<'a>) -> Self {
        let reach = syntax::reach(syntax, to);
        let ends_in =
            |platform| files::endings(platform).any(|(old, _)| files::name(place.path).ends_with(old));
        Self {
            own: Own::find(syntax, &reach, to),
            has_intrinsics: ends_in(to) || !ends_in(to.other()) && has_device_code(syntax),
            clues: Clues::of(syntax),
            names: Names::to(to),
            edits: Edits::default(),
            needs: Needs::default(),
            first_need: None,
            findings: Vec::new(),
            syntax,
            original,
            to,
            place,
            reach,
        }
    }

    fn run(mut self) -> (Edits, Needs, Vec<(usize, Finding)>) {
        let mut token = self.syntax.first();
        while token.kind() != Kind::Edge {
            if token.kind() == Kind::Directive && self.include(token) {
                token = token.after();
                continue;
            }
            if self.reach[token.index] != Reach::Foreign {
                let is_done = match self.to {
                    Platform::Hip => self.rules_to_hip(token),
                    Platform::Cuda => self.rules_to_cuda(token),
                };
                if !is_done && token.is_name() {
                    self.name(token);
                }
            }
            token = token.next();
        }
        self.add_includes();
        (self.edits, self.needs, self.findings)
    }

    fn replace(&mut self, token: At, text: impl Into<String>) {
        self.edits.replace(token.span(), text);
    }

    fn need(&mut self, token: At<'a>, needs: Needs) {
        if self.reach[token.index] == Reach::Live && !needs.is_empty() {
            self.needs |= needs;
            self.first_need.get_or_insert(token);
        }
    }

    /// Asks for the sections that serve a name, and says whether there are any.
    fn serve(&mut self, token: At<'a>, name: &str) -> bool {
        Needs::serving(self.to, name).map(|needs| self.need(token, needs)).is_some()
    }

    /// Code that is switched off is not worth a word, nor is a line that someone has vouched for.
    fn report(&mut self, token: At, finding: Finding) {
        const LONGEST_LINE: usize = 500;
        let start = token.span().start;
        let rest = &self.syntax.text()[start..self.syntax.text().len().min(start + LONGEST_LINE)];
        let is_vouched_for =
            rest.split(['\n', '\r']).next().is_some_and(|line| line.contains("redden: checked"));
        if self.reach[token.index] == Reach::Live && !is_vouched_for {
            self.findings.push((start, finding));
        }
    }
}
