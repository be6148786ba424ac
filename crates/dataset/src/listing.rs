//! Takes nvdisasm's full listing apart into what `nvdisasm -c` prints and the data that this lacks, and puts the two
//! together again. The data is nvdisasm's own text, so a model can be shown it too.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt::Write;

const BANNER: &str = "//--------------------- ";
const ATTRIBUTE: &str = "\t//----- nvinfo";
/// In the data, gives the encoding of an instruction whose text does not say which NaN it holds.
const ENCODING: &str = "// encoding: ";
/// The sections that belong to one function, and go with its code.
const OWNED: [&str; 3] = [".nv.info.", ".nv.shared.", ".nv.constant2."];
const SHARED: [&str; 5] =
    [".nv.constant3", ".nv.constant4", ".nv.global", ".nv.global.init", ".nv_debug.shared"];

/// CUB puts this kernel into every file that includes it, only to ask the driver about its version.
pub fn is_library_filler(symbol: &str) -> bool {
    symbol.starts_with("_ZN") && symbol.contains("3cub") && symbol.contains("11EmptyKernel")
}

struct Section<'a> {
    name: &'a str,
    text: &'a str,
}

impl Section<'_> {
    fn function(&self) -> Option<&str> {
        self.name.strip_prefix(".text.")
    }

    fn kernel(&self) -> Option<&str> {
        self.function().filter(|_| self.text.contains("STO_CUDA_ENTRY"))
    }
}

/// What `nvdisasm -hex` printed.
pub struct Listing<'a> {
    header: &'a str,
    sections: Vec<Section<'a>>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Part {
    pub code: String,
    pub data: String,
}

impl<'a> Listing<'a> {
    pub fn new(text: &'a str) -> Self {
        let starts = Vec::from_iter(text.match_indices(BANNER).map(|(at, _)| at).chain([text.len()]));
        let section = |ends: &[usize]| {
            let text = &text[ends[0]..ends[1]];
            Section { name: text.split_whitespace().nth(1).unwrap_or_default(), text }
        };
        Self { header: &text[..starts[0]], sections: starts.windows(2).map(section).collect() }
    }

    pub fn kernels(&self) -> Vec<&str> {
        self.sections.iter().filter_map(Section::kernel).filter(|name| !is_library_filler(name)).collect()
    }

    /// These kernels, with every device function and variable.
    pub fn part(&self, kernels: &[&str]) -> Part {
        let others = self.sections.iter().filter_map(Section::kernel).filter(|name| !kernels.contains(name));
        let others = std::collections::HashSet::<_>::from_iter(others);
        let mut part = Part { code: self.header.into(), data: String::new() };
        for section @ Section { name, text } in &self.sections {
            let owner = OWNED.iter().find_map(|prefix| name.strip_prefix(prefix));
            match section.function() {
                Some(function) if !others.contains(function) => part.add_code(function, text),
                None if *name == "SYMBOLS" => part.code += text,
                None if *name == ".nv.info" => part.add_attributes(text, |subject| !others.contains(subject)),
                None if SHARED.contains(name) || owner.is_some_and(|owner| !others.contains(owner)) => {
                    part.data += text
                }
                _ => {}
            }
        }
        // The reader takes data for cut short if this is missing and a table names another kernel's function.
        part.data += BANNER;
        part.data += "SYMBOLS --------------------------\n";
        part
    }
}

/// The `/*01a0*/` that starts an instruction's line.
fn address(line: &str) -> Option<&str> {
    line.split_whitespace().next().filter(|word| word.starts_with("/*"))
}

fn needs_bits(line: &str) -> bool {
    // Every division has a `MUFU.RSQ` of a NaN, whose bits it ignores.
    ["QNAN", "SNAN"].iter().any(|nan| line.contains(nan)) && !line.contains("MUFU.RSQ ")
}

/// A listing in which each NaN that lacks its bits has a guess for them, and the numbers of those lines.
pub fn with_guessed_nans(listing: &str) -> (String, Vec<u32>) {
    let (mut whole, mut guessed) = (String::new(), Vec::new());
    for (number, line) in (1..).zip(listing.lines()) {
        whole += line;
        if address(line).is_some() && needs_bits(line) && !line.contains("/* 0x") {
            whole += if line.contains("-QNAN") {
                " /* 0xfff8000000000000 */"
            } else {
                " /* 0x7ff8000000000000 */"
            };
            guessed.push(number);
        }
        whole += "\n";
    }
    (whole, guessed)
}

impl Part {
    fn add_code(&mut self, function: &str, text: &str) {
        for line in text.lines() {
            let (code, encoding) =
                line.rfind("/* 0x").map_or((line, ""), |at| (line[..at].trim_end(), &line[at..]));
            if let Some(address) = address(code).filter(|_| needs_bits(code)) {
                _ = writeln!(self.data, "{ENCODING}{function} {address} {encoding}");
            }
            if !code.is_empty() || encoding.is_empty() {
                _ = writeln!(self.code, "{code}");
            }
        }
    }

    /// This section has a few attributes for every function, which would make a file's rows quadratic in size.
    fn add_attributes(&mut self, text: &str, is_wanted: impl Fn(&str) -> bool) {
        let mut after_wanted = false;
        for (number, attribute) in text.split(ATTRIBUTE).enumerate() {
            let subject = attribute.split_once("index@(").and_then(|(_, rest)| rest.split(')').next());
            let wanted = subject.is_none_or(&is_wanted);
            if wanted {
                self.data.extend([if number > 0 { ATTRIBUTE } else { "" }, attribute]);
            } else if after_wanted {
                // Its first label is where the one before it ends.
                self.data
                    .extend(attribute.lines().find(|line| line.ends_with(':')).into_iter().chain(["\n"]));
            }
            after_wanted = wanted;
        }
    }
}

/// A listing that says all that the cubin did. The code comes first, so its lines keep their numbers.
pub fn join<'a>(code: &'a str, data: &str) -> Cow<'a, str> {
    if data.trim().is_empty() {
        return code.into();
    }
    let encoding = |line| {
        let (function, rest) = str::strip_prefix(line, ENCODING)?.split_once(' ')?;
        rest.split_once(' ').map(|(address, bits)| ((function, address), bits))
    };
    let encodings: HashMap<_, _> = data.lines().filter_map(encoding).collect();
    let (mut whole, mut function) = (String::new(), "");
    for line in code.lines() {
        function = line.strip_prefix(".text.").map_or(function, |label| label.trim_end_matches(':'));
        let bits = address(line).and_then(|address| encodings.get(&(function, address)));
        whole.extend([line, bits.unwrap_or(&""), "\n"]);
    }
    (whole + data).into()
}
