//! The compatibility header. Its sections are the files in `compat/`, and a port gets only those that it needs.
//!
//! A section begins with a title, `// == name: what it is for`. `// Serves:` lines list what calls for it: a name, or
//! `name/N` for a call with N arguments, or `<header>`. `// Replaces:` does too, and has each name defined as a macro for another,
//! since the platform has its own meaning for it or may get one. `// Extends:` lists functions that get more
//! overloads, which a call needs even where the program has overloads of its own. All expand `{a,b}` as a shell does.
//! `// Needs:` lists earlier sections.

use std::ops::BitOrAssign;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::Platform;

macro_rules! sections {
    ($folder:literal: $($name:literal)*) => {
        &[$(($name, include_str!(concat!("../compat/", $folder, "/", $name, ".h")))),*]
    };
}

type Section = (&'static str, &'static str);

const FOR_HIP: &[Section] = sections!("hip":
    "vectors" "versions" "dialect" "basics" "minmax" "overloads" "integers" "video" "rounding" "conversions" "undefined" "memory" "gather" "warp"
    "half" "half_conversions" "half_atomics" "atomics" "scoped_atomics" "groups" "wmma" "ptx" "calls" "streams"
    "edges" "half_operators" "fp8" "compiler" "light" "complex" "markers" "first_cublas");
const FOR_CUDA: &[Section] = sections!("cuda": "platform" "device" "driver" "calls" "properties" "libraries" "complex" "fft" "solver" "undefined");

const SERVING: [&str; 3] = ["// Serves:", "// Replaces:", "// Extends:"];

pub fn file_name(to: Platform) -> &'static str {
    to.pick("redden_hip.h", "redden_cuda.h")
}

fn sections(to: Platform) -> &'static [Section] {
    to.pick(FOR_HIP, FOR_CUDA)
}

fn listed(text: &'static str, label: &'static str) -> impl Iterator<Item = &'static str> {
    let head = text.lines().take_while(|line| line.starts_with("//"));
    head.filter_map(move |line| line.strip_prefix(label)).flat_map(str::split_ascii_whitespace)
}

/// A set of sections.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Needs(u64);

impl BitOrAssign for Needs {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl Needs {
    /// The named section, with those that it needs.
    pub fn section(to: Platform, name: &str) -> Self {
        let mut needs = Self::default();
        if let Some(index) = sections(to).iter().position(|section| section.0 == name) {
            needs.0 = 1 << index;
            listed(sections(to)[index].1, "// Needs:")
                .for_each(|earlier| needs |= Self::section(to, earlier));
        }
        needs
    }

    /// The sections that serve `name`, or `name/N`.
    pub fn serving(to: Platform, name: &str) -> Option<Self> {
        served(to).get(name).copied()
    }

    /// The sections that add overloads to a function.
    pub fn extending(to: Platform, qualifier: Option<&str>, name: &str) -> Option<Self> {
        Self::serving(to, name)?;
        Self::serving(
            to,
            &qualifier.map_or_else(|| format!("{name}()"), |outer| format!("{outer}::{name}()")),
        )
    }

    /// The sections that serve any name with this start.
    pub fn starting_with(to: Platform, start: &str) -> Self {
        let matching = served(to).iter().filter(|(name, _)| name.starts_with(start));
        Self(matching.fold(0, |all, (_, needs)| all | needs.0))
    }

    /// The sections in a header from an earlier port, or `None` if the text is something else.
    pub fn of_header(to: Platform, text: &str) -> Option<Self> {
        let mut needs = Self::default();
        let titles = text.lines().filter_map(|line| line.strip_prefix("// == ")?.split_once(':'));
        titles.for_each(|(name, _)| needs |= Self::section(to, name));
        (!needs.is_empty()).then_some(needs)
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    pub fn header(self, to: Platform) -> String {
        let frame = to.pick(include_str!("../compat/hip/frame.h"), include_str!("../compat/cuda/frame.h"));
        let chosen = sections(to).iter().enumerate().filter(|(index, _)| self.0 >> index & 1 != 0);
        let (first, rest): (Vec<_>, Vec<_>) =
            chosen.map(|(_, section)| section).partition(|(name, _)| *name == "vectors");
        let text =
            |sections: Vec<&Section>| String::from_iter(sections.into_iter().map(|(_, text)| written(text)));
        frame.replace("// VECTORS\n", &text(first)).replace("// SECTIONS\n", &text(rest))
    }
}

type Served = FxHashMap<String, Needs>;

fn served(to: Platform) -> &'static Served {
    fn gather(to: Platform) -> Served {
        let mut served = Served::default();
        for (section, text) in sections(to) {
            let needs = Needs::section(to, section);
            let names = |label| listed(text, label).flat_map(expanded);
            let calls = names("// Extends:").map(|name| name + "()");
            for name in SERVING.into_iter().flat_map(names).chain(calls) {
                *served.entry(name).or_default() |= needs;
            }
        }
        served
    }
    static SERVED: [LazyLock<Served>; 2] =
        [LazyLock::new(|| gather(Platform::Hip)), LazyLock::new(|| gather(Platform::Cuda))];
    &SERVED[to as usize]
}

fn expanded(pattern: &str) -> Vec<String> {
    let parts = pattern.split_once('{').and_then(|(start, rest)| Some((start, rest.split_once('}')?)));
    let Some((start, (choices, end))) = parts else { return vec![pattern.into()] };
    choices.split(',').flat_map(|choice| expanded(&[start, choice, end].concat())).collect()
}

/// A section as it is written out. Its macros follow its includes.
fn written(section: &'static str) -> String {
    let is_listing = |line: &&str| SERVING.iter().chain(&["// Needs:"]).any(|label| line.starts_with(label));
    let mut lines = Vec::from_iter(section.lines().filter(|line| !is_listing(line)).map(str::to_owned));
    let is_head = |line: &String| {
        ["#ifdef __HIPCC__", "#ifdef __CUDACC__", "#include"].iter().any(|start| line.starts_with(start))
    };
    let body = lines.iter().rposition(is_head).map_or(0, |last| last + 1);
    let define = |name: String| format!("#define {name} redden_{}", name.trim_start_matches('_'));
    lines.splice(body..body, listed(section, "// Replaces:").flat_map(expanded).map(define));
    lines.join("\n") + "\n\n"
}
