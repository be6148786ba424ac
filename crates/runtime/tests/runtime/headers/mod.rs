//! Holds every signature, layout and constant against the headers of CUDA 11 to 13, and of HIP 6 and 7.

mod c_type;
mod toolkit;

use std::collections::BTreeSet;

use redden_abi::{CName, Constant, Enumeration, Shape, Signature, Structure};
use redden_runtime::api::{Entry, SERVED, exported};
use redden_runtime::{DefaultStream, Interface, Release};

use c_type::C;
use toolkit::{Facts, Toolkit};

/// The served functions that none of those headers declares for C: what compilers' own code calls, what is in headers
/// for C++ or for the profiler, and names that only some releases between these have.
const UNDECLARED: &str = "
    __cudaGetKernel __cudaInitModule __cudaLaunchKernel __cudaLaunchKernel_ptsz __cudaPopCallConfiguration
    __cudaPushCallConfiguration __cudaRegisterFatBinary __cudaRegisterFatBinaryEnd __cudaRegisterFunction
    __cudaRegisterHostVar __cudaRegisterManagedVar __cudaRegisterSurface __cudaRegisterTexture
    __cudaRegisterUnifiedTable __cudaRegisterVar __cudaUnregisterFatBinary
    __hipRegisterFatBinary __hipRegisterFunction __hipRegisterManagedVar __hipRegisterSurface __hipRegisterTexture
    __hipRegisterVar __hipUnregisterFatBinary
    hipExtModuleLaunchKernel
    _Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_j
    cuProfilerStart cuProfilerStop cudaProfilerStart cudaProfilerStop
    cudaEventElapsedTime_v2 hipChooseDevice hipChooseDeviceR0000 hipExtHostAlloc
";

fn c_names(facts: &Facts, enumeration: &Enumeration, constant: &Constant) -> Vec<String> {
    let regular =
        enumeration.prefixes.iter().flat_map(|prefix| facts.spellings(&format!("{prefix}{}", constant.name)));
    let is_declared = |name: &&&str| facts.spellings(name).iter().any(|it| it == **name);
    regular.chain(constant.c_names.iter().filter(is_declared).map(|name| name.to_string())).collect()
}

fn served() -> impl Iterator<Item = (&'static Entry, &'static Signature)> {
    let families = SERVED.iter().flat_map(|group| group.families);
    families.flat_map(|family| family.entries.iter().map(|entry| (entry, &family.signature)))
}

fn forms(name: &str) -> impl Iterator<Item = Release> {
    served().filter(move |(entry, _)| entry.call.name == name).filter_map(|(entry, _)| entry.release)
}

fn imports() -> impl Iterator<Item = (&'static str, &'static Signature)> {
    redden_gpu::IMPORTS
        .into_iter()
        .flatten()
        .flat_map(|it| it.names.iter().map(|&name| (name, &it.signature)))
}

/// The comparison with one release's headers.
struct Check<'a> {
    toolkit: &'a Toolkit,
    facts: Facts,
    faults: Vec<String>,
    /// What the headers had, so that a name which none of them has is noticed.
    found: BTreeSet<String>,
}

impl Check<'_> {
    fn require(&mut self, holds: bool, fault: impl FnOnce() -> String) {
        if !holds {
            self.faults.push(format!("{}: {}", self.toolkit.name, fault()));
        }
    }

    fn is_one_of(&self, c: &C, names: &[CName]) -> bool {
        self.toolkit.own(&self.facts, names).into_iter().any(|name| self.facts.types[name] == *c)
    }

    /// Where C has an enumeration or a structure, Rust must have the type that is declared to stand for it.
    fn fits(&self, shape: &Shape, c: &C) -> bool {
        match (shape, c) {
            (Shape::Void, C::Void) | (Shape::Integer(8), C::Pointer { .. }) => true,
            (Shape::Integer(own), C::Integer(bytes)) | (Shape::Float(own), C::Float(bytes)) => own == bytes,
            (Shape::Enumeration(own), C::Integer(bytes)) => own.bytes == *bytes,
            (Shape::Enumeration(own), C::Enum(bytes, _)) => {
                own.bytes == *bytes && self.is_one_of(c, own.c_types)
            }
            (Shape::Structure(own), C::Record(..)) => self.is_one_of(c, own.c_types),
            (Shape::Array(own, length), C::Array(count, element)) => {
                length == count && self.fits(own, element)
            }
            (Shape::Function(own), C::Pointer { to, .. }) => self.is_exactly(own, to),
            (Shape::Pointer { to: own, is_written }, C::Pointer { to, is_const }) => {
                !(*is_written && *is_const)
                    && (matches!(own, Shape::Void) || **to == C::Void || self.fits(own, to))
            }
            _ => false,
        }
    }

    fn is_exactly(&self, own: &Signature, c: &C) -> bool {
        let C::Function { result, parameters } = c else { return false };
        let takes = |(own, c)| self.fits(own, c);
        self.fits(&own.result, result)
            && own.parameters.len() == parameters.len()
            && own.parameters.iter().zip(parameters).all(takes)
    }

    fn entry(&mut self, entry: &Entry, own: &Signature) {
        let name = entry.call.name;
        let known = forms(name).filter(|&release| release as u32 <= self.toolkit.release);
        let is_for_this = entry.release == known.max();
        let Some((interface, C::Function { result, parameters })) =
            self.facts.functions.get(name).cloned().filter(|_| is_for_this)
        else {
            return;
        };
        self.found.insert(name.into());
        self.require(interface == entry.call.interface, || format!("{name} belongs to {interface:?}"));
        self.require(*result == C::Void || self.fits(&own.result, &result), || {
            format!("{name} gives {result:?}")
        });
        self.require(own.parameters.len() <= parameters.len(), || {
            format!("{name} has {} parameters", parameters.len())
        });
        for (number, (own, c)) in (1..).zip(own.parameters.iter().zip(&parameters)) {
            self.require(self.fits(own, c), || format!("parameter {number} of {name} is {c:?}"));
        }
    }

    fn import(&mut self, name: &str, own: &Signature) {
        if let Some((_, mut c)) = self.facts.functions.get(name).cloned() {
            self.found.insert(name.into());
            // The caller extends a byte to 32 bits, so where HIP takes an `int` and CUDA a byte, one call serves both.
            if let C::Function { parameters, .. } = &mut c {
                for (own, c) in own.parameters.iter().zip(parameters) {
                    if matches!((own, &c), (Shape::Integer(4), C::Integer(1))) {
                        *c = C::Integer(4);
                    }
                }
            }
            self.require(self.is_exactly(own, &c), || format!("{name}, which redden calls, is {c:?}"));
        }
    }

    fn enumeration(&mut self, own: &Enumeration) {
        self.found.extend(self.toolkit.own(&self.facts, own.c_types).into_iter().map(String::from));
        for constant in own.constants {
            for name in c_names(&self.facts, own, constant) {
                let value = self.facts.constants[&name];
                self.require(value == constant.value, || format!("{name} is {value}"));
                self.found.extend([name, format!("{}::{}", own.name, constant.name)]);
            }
        }
    }

    fn structure(&mut self, own: &Structure) {
        for name in self.toolkit.own(&self.facts, own.c_types) {
            let C::Record(bytes, _) = self.facts.types[name] else { panic!("{name} is no structure") };
            self.found.insert(name.into());
            self.require(own.bytes == bytes || own.is_partial && own.bytes < bytes, || {
                format!("{name} has {bytes} bytes")
            });
            for member in self.facts.members(own) {
                let find =
                    |spelling: &String| self.facts.members.get(&(name.into(), spelling.clone())).cloned();
                let found = Vec::from_iter(member.spellings.iter().filter_map(find));
                self.require(!found.is_empty() || member.is_optional, || {
                    format!("{name} has no {}", member.field)
                });
                for (offset, c) in found {
                    let agrees = offset == member.offset && self.fits(&member.shape, &c);
                    self.require(agrees, || format!("{} of {name} is {c:?} at {offset}", member.field));
                }
            }
        }
    }
}

fn check(toolkit: &Toolkit) -> Check<'_> {
    let functions = served().map(|(entry, _)| entry.call.name).chain(imports().map(|(name, _)| name));
    let facts = toolkit.facts(&functions.collect());
    let mut check = Check { toolkit, facts, faults: Vec::new(), found: BTreeSet::new() };
    served().for_each(|(entry, signature)| check.entry(entry, signature));
    imports().for_each(|(name, signature)| check.import(name, signature));
    for shape in redden_abi::TYPES.concat() {
        match shape {
            Shape::Enumeration(enumeration) => check.enumeration(enumeration),
            Shape::Structure(structure) => check.structure(structure),
            _ => unreachable!(),
        }
    }
    check
}

/// Every name that some release must have.
fn claimed() -> BTreeSet<String> {
    let functions = served().map(|(entry, _)| entry.call.name).chain(imports().map(|(name, _)| name));
    let mut names = BTreeSet::from_iter(functions.map(String::from));
    for shape in redden_abi::TYPES.concat() {
        let c_types = match shape {
            Shape::Structure(structure) => structure.c_types,
            Shape::Enumeration(own) => {
                for constant in own.constants {
                    names.insert(format!("{}::{}", own.name, constant.name));
                    names.extend(
                        constant.c_names.iter().filter(|&&name| name != "-").map(|name| name.to_string()),
                    );
                }
                own.c_types
            }
            _ => unreachable!(),
        };
        names.extend(c_types.iter().map(|it| it.name.to_owned()));
    }
    names
}

#[test]
fn every_signature_layout_and_constant_agrees_with_the_headers() {
    let toolkits = Toolkit::all();
    let checks = std::thread::scope(|scope| {
        toolkits
            .each_ref()
            .map(|toolkit| scope.spawn(move || check(toolkit)))
            .map(|thread| thread.join().unwrap())
    });
    let mut faults = Vec::from_iter(checks.iter().flat_map(|check| check.faults.clone()));
    let mut missing = claimed();
    missing.retain(|name| checks.iter().all(|check| !check.found.contains(name)));
    let expected = BTreeSet::from_iter(UNDECLARED.split_whitespace().map(String::from));
    faults.extend(missing.difference(&expected).map(|name| format!("no header has {name}")));
    faults.extend(expected.difference(&missing).map(|name| format!("{name} is checked after all")));
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_name_takes_the_thread_s_own_stream_if_its_ending_says_so() {
    for (Entry { call, .. }, _) in served() {
        let endings: &[&str] = if call.interface == Interface::Hip { &["_spt"] } else { &["_ptsz", "_ptds"] };
        let is_per_thread = endings.iter().any(|ending| call.name.ends_with(ending));
        assert_eq!(call.default_stream == DefaultStream::PerThread, is_per_thread, "{}", call.name);
    }
}

#[test]
fn a_function_that_changed_has_a_form_for_each_release_and_takes_its_arguments_in_words() {
    for (entry, signature) in served().filter(|(entry, _)| entry.release.is_some()) {
        let name = entry.call.name;
        let forms = BTreeSet::from_iter(forms(name));
        assert!(forms.len() > 1 && forms.contains(&Release::Cuda11), "{name}");
        assert!(exported().any(|other| other.call.name == name), "{name} is missing from `by_release!`");
        let is_word = |shape: &Shape| match shape {
            Shape::Structure(structure) => structure.bytes <= 8,
            other => !matches!(other, Shape::Float(_)),
        };
        assert!(signature.parameters.len() <= 7 && signature.parameters.iter().all(is_word), "{name}");
    }
}
