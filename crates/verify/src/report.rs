//! Verdicts, and how they are told.

use std::fmt;

use serde::{Deserialize, Serialize};

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Agree,
    Inconclusive,
    /// redden does not translate the kernel.
    Refused,
    Differ,
}

/// Why some floats were let pass although their bits differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Allowance {
    Nan,
    Approximate,
    Matrix,
    AtomicOrder,
    Contraction,
}

/// How many of a kernel's reachable instructions, or stores, ran in launches that agreed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Share {
    pub reached: usize,
    pub total: usize,
}

/// The thread and SASS instruction that stored a word.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Writer {
    pub block: [u32; 3],
    pub thread: [u32; 3],
    pub offset: u32,
    pub instruction: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Evidence {
    /// The first wrong word.
    Memory {
        address: u64,
        /// The address as an offset from a parameter or a variable.
        place: Option<String>,
        expected: u32,
        got: u32,
        as_float: Option<[String; 2]>,
        /// `None` if the original leaves the word alone.
        stored_by: Option<Writer>,
        wrong_words: usize,
    },
    /// The translation faults, hangs or trips a strict check.
    Fault { message: String },
    /// printf was given something else.
    Printed,
    /// The candidate has no such kernel, or one that takes other arguments or blocks, or that is no stub where the original is.
    Interface { message: String },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Difference {
    /// The launch's shape and arguments.
    pub launch: Option<String>,
    #[serde(flatten)]
    pub evidence: Evidence,
    /// The command that shows it again.
    pub repeat: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KernelReport {
    pub name: String,
    pub demangled: String,
    pub verdict: Verdict,
    /// The launches that agreed.
    pub launches: usize,
    /// Those that in whole or in part showed nothing either way.
    pub set_aside: usize,
    pub instructions: Share,
    pub stores: Share,
    pub allowances: Vec<Allowance>,
    /// Why the verdict is inconclusive or refused, or what was set aside on the way to another.
    pub reason: Option<String>,
    pub difference: Option<Difference>,
}

impl KernelReport {
    /// A verdict that no launch had a part in.
    pub fn untried(function: &redden_sass::Function, verdict: Verdict, reason: Option<String>) -> Self {
        Self {
            name: function.name.clone(),
            demangled: function.demangled_name(),
            verdict,
            launches: 0,
            set_aside: 0,
            instructions: Share::default(),
            stores: Share::default(),
            allowances: Vec::new(),
            reason,
            difference: None,
        }
    }
}

pub fn shape(grid: [u32; 3], block: [u32; 3], dynamic_shared: u32) -> String {
    let shared = if dynamic_shared > 0 {
        format!(", {dynamic_shared} bytes of dynamic shared memory")
    } else {
        String::new()
    };
    format!("grid {grid:?}, block {block:?}{shared}")
}

/// An address as an offset in one of a module's variables.
pub fn place_in_variable(module: &redden_sass::Module, segments: &[u64], address: u64) -> Option<String> {
    module.symbols.iter().find_map(|symbol| {
        let offset = address.checked_sub(segments[symbol.segment.0 as usize])?.checked_sub(symbol.offset)?;
        (offset < symbol.size).then(|| format!("byte {offset} of {}", symbol.name))
    })
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Agree => "agree",
            Self::Inconclusive => "inconclusive",
            Self::Refused => "refused",
            Self::Differ => "differ",
        })
    }
}

impl fmt::Display for Allowance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Nan => "NaNs",
            Self::Approximate => "approximate instructions",
            Self::Matrix => "matrix instructions",
            Self::AtomicOrder => "the order of atomics",
            Self::Contraction => "the candidate's own contraction",
        })
    }
}

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { reached, total } = *self;
        write!(f, "{reached} of {total} ({}%)", (100 * reached).checked_div(total).unwrap_or(0))
    }
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fault { message } => {
                write!(f, "the translation fails where the original does not: {message}")
            }
            Self::Printed => write!(f, "the translation prints something else"),
            Self::Interface { message } => write!(f, "{message}"),
            Self::Memory { address, place, expected, got, as_float, stored_by, wrong_words } => {
                let aside = |text: Option<&String>| text.map_or(String::new(), |text| format!(" ({text})"));
                let float = |side: usize| aside(as_float.as_ref().map(|floats| &floats[side]));
                writeln!(
                    f,
                    "wrong words: {wrong_words}, the first at {address:#x}{}",
                    aside(place.as_ref())
                )?;
                writeln!(f, "  original:    {expected:#010x}{}", float(0))?;
                writeln!(f, "  translation: {got:#010x}{}", float(1))?;
                match stored_by {
                    Some(Writer { block, thread, offset, instruction }) => {
                        write!(
                            f,
                            "  stored by block {block:?}, thread {thread:?}, at {offset:#06x}: {instruction}"
                        )
                    }
                    None => write!(f, "  the original does not store there"),
                }
            }
        }
    }
}

impl fmt::Display for KernelReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.verdict, self.demangled)?;
        let unchecked = self.stores.total - self.stores.reached;
        if self.verdict == Verdict::Agree && unchecked > 0 {
            write!(f, " (but {unchecked} of its {} stores were never reached)", self.stores.total)?;
        }
        if self.instructions.total > 0 && self.verdict != Verdict::Differ {
            let Self { launches, set_aside, instructions, stores, .. } = self;
            write!(
                f,
                "\n  launches that agree: {launches}; set aside: {set_aside}; instructions reached: {instructions}; stores: {stores}"
            )?;
        }
        let inexact = self.allowances.iter().filter(|&&allowance| allowance != Allowance::Nan);
        let causes: Vec<_> = inexact.map(Allowance::to_string).collect();
        if !causes.is_empty() {
            write!(
                f,
                "\n  some floats match within {}, because of {}",
                crate::judge::tolerance(),
                causes.join(" and ")
            )?;
        }
        if let Some(reason) = &self.reason {
            write!(f, "\n  {reason}")?;
        }
        if let Some(Difference { launch, evidence, repeat }) = &self.difference {
            launch.iter().try_for_each(|launch| write!(f, "\n  launch: {launch}"))?;
            write!(f, "\n  {evidence}")?;
            repeat.iter().try_for_each(|command| write!(f, "\n  repeat: {command}"))?;
        }
        Ok(())
    }
}
