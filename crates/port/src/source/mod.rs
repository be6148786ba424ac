//! The rules for C++. Each looks at one token and its surroundings, and asks for an edit, a section of the
//! compatibility header, or a diagnostic.

mod additions;
mod clues;
mod includes;
mod lockstep;
mod names;
mod own;
mod pytorch;
mod survey;
mod to_cuda;
mod to_hip;
mod types;
mod undefined;
mod values;
mod vectors;

use std::collections::BTreeSet;
use std::path::Path;

use self::clues::Clues;
pub use self::includes::{Include, Local};
pub use self::names::counterpart;
use self::own::Own;
pub use self::survey::{Inherited, Survey, Traits};
use self::values::Numbers;
use crate::compat::Needs;
use crate::diagnostic::{self, Diagnostic, Finding, Rule};
use crate::edits::Edits;
use crate::encoding::Utf16;
use crate::names::Names;
use crate::syntax::{self, At, Kind, MAX_BYTES, MAX_NESTING, Reach, Syntax, TooDeep};
use crate::{Platform, files};

/// Where a file stands among the others.
pub struct Place<'a> {
    pub path: &'a Path,
    pub inherited: &'a Inherited<'a>,
    /// How it would include the compatibility header.
    pub header: String,
    /// Whether every header that it names in quotes was found, so that the program's own names are known.
    pub sees_declarations: bool,
    /// Those of the whole tree.
    pub traits: Traits,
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
    numbers: Numbers<'a>,
    /// Whether the program has a layer of its own for HIP here, which then decides what things mean.
    has_shim: bool,
    /// Whether this is device code for the other platform, whose intrinsics must keep their meaning.
    has_intrinsics: bool,
    edits: Edits,
    needs: Needs,
    first_need: Option<At<'a>>,
    /// The directives that include a header of the platform that is being left.
    platform_includes: Vec<At<'a>>,
    /// Those of Thrust's headers that declare what it calls.
    thrust_headers: BTreeSet<&'static str>,
    findings: Vec<(usize, Finding)>,
}

impl<'a> Porter<'a> {
    fn new(syntax: &'a Syntax, original: &'a [u8], to: Platform, place: &'a Place<'a>) -> Self {
        let mut reach = syntax::reach(syntax, to);
        let ends_in =
            |platform| files::endings(platform).any(|(old, _)| files::name(place.path).ends_with(old));
        let own = Own::find(syntax, &reach, to);
        own.shim_lines.iter().for_each(|hash| reach[hash.index..hash.partner().index].fill(Reach::Native));
        let has_shim = own.is_shim || place.inherited.traits.shim;
        let has_intrinsics = ends_in(to) || !ends_in(to.other()) && has_device_code(syntax);
        let clues = Clues::of(syntax);
        Self {
            own,
            has_shim,
            has_intrinsics: has_intrinsics && !has_shim,
            numbers: if clues.device_bodies.is_empty() { Numbers::default() } else { Numbers::of(syntax) },
            clues,
            names: Names::to(to),
            edits: Edits::default(),
            needs: Needs::default(),
            first_need: None,
            thrust_headers: BTreeSet::new(),
            platform_includes: Vec::new(),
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
            if self.reach[token.index] < Reach::Native {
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
        if let Some(first) = self.own.shim_lines.first().filter(|_| self.own.is_shim) {
            let message = "this program has a layer of its own for HIP, so the files that use it get nothing from redden's";
            let advice =
                "Build them as its own build for AMD does. `redden port --check` compares the kernels.";
            self.findings.push((first.span().start, Finding::warning(Rule::Behaviour, message, advice)));
        }
        (self.edits, self.needs, self.findings)
    }

    fn replace(&mut self, token: At, text: impl Into<String>) {
        self.edits.replace(token.span(), text);
    }

    fn need(&mut self, token: At<'a>, needs: Needs) {
        if self.reach[token.index].is_compiled() && !needs.is_empty() && !self.has_shim {
            self.needs |= needs;
            self.first_need.get_or_insert(token);
        }
    }

    /// Asks for the sections that serve a name, and says whether there are any.
    fn serve(&mut self, token: At<'a>, name: &str) -> bool {
        Needs::serving(self.to, name).map(|needs| self.need(token, needs)).is_some()
    }

    /// Code that is switched off is not worth a word, nor is a line that someone has vouched for.
    fn report(&mut self, token: At, mut finding: Finding) {
        const LONGEST_LINE: usize = 500;
        let start = token.span().start;
        let rest = &self.syntax.text()[start..self.syntax.text().len().min(start + LONGEST_LINE)];
        let is_vouched_for =
            rest.split(['\n', '\r']).next().is_some_and(|line| line.contains("redden: checked"));
        let reach = self.reach[token.index];
        if reach == Reach::Switched || self.has_shim && self.clues.is_conditional(token) {
            finding = finding.unless("The program's own build for AMD may leave this out.");
        }
        if reach.is_compiled() && !is_vouched_for {
            self.findings.push((start, finding));
        }
    }
}
