//! Asking the C compiler what one release's headers declare.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use redden_abi::{CName, Shape, Structure};
use redden_runtime::Interface;

use super::c_type::C;

/// What a program sees with the legacy default stream, and with one for each thread. The driver keeps its old forms too.
const CUDA_VIEWS: &[(Interface, &str, &str)] = &[
    (Interface::Runtime, "cuda_runtime_api.h", "LEGACY"),
    (Interface::Runtime, "cuda_runtime_api.h", "CUDA_API_PER_THREAD_DEFAULT_STREAM"),
    (Interface::Driver, "cuda.h", "LEGACY"),
    (Interface::Driver, "cuda.h", "CUDA_API_PER_THREAD_DEFAULT_STREAM"),
    (Interface::Driver, "cuda.h", "__CUDA_API_VERSION_INTERNAL"),
];
const HIP_VIEWS: &[(Interface, &str, &str)] = &[(Interface::Hip, "hip/hip_runtime_api.h", "LEGACY")];

pub struct Toolkit {
    pub name: String,
    pub release: u32,
    folder: PathBuf,
    views: &'static [(Interface, &'static str, &'static str)],
}

/// Of all that was asked for, what the headers have.
#[derive(Default)]
pub struct Facts {
    pub functions: BTreeMap<String, (Interface, C)>,
    pub types: HashMap<String, C>,
    pub constants: HashMap<String, u64>,
    /// By structure and member, the offset and the type.
    pub members: HashMap<(String, String), (usize, C)>,
    /// Every identifier and macro, under its [`plain`] spelling.
    spellings: HashMap<String, BTreeSet<String>>,
    macros: BTreeSet<String>,
}

/// A field of a Rust structure, with those of any run of members spliced in.
pub struct Member {
    pub field: String,
    pub spellings: Vec<String>,
    pub offset: usize,
    pub shape: Shape,
    pub is_optional: bool,
}

fn plain(name: &str) -> String {
    name.replace('_', "").to_lowercase()
}

fn run(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

impl Facts {
    /// The names that differ from this one only in case and underscores.
    pub fn spellings(&self, name: &str) -> Vec<String> {
        self.spellings.get(&plain(name)).into_iter().flatten().cloned().collect()
    }

    pub fn members(&self, structure: &Structure) -> Vec<Member> {
        self.members_at(structure, &[String::new()], 0)
    }

    fn members_at(&self, structure: &Structure, prefixes: &[String], start: usize) -> Vec<Member> {
        let mut members = Vec::new();
        let is_member =
            |field: &&redden_abi::Field| !field.name.starts_with('_') && !matches!(field.shape, Shape::Void);
        for field in structure.fields.iter().filter(is_member) {
            let own = if field.c_names.is_empty() { &[field.name] } else { field.c_names };
            let names = Vec::from_iter(
                prefixes.iter().flat_map(|prefix| own.iter().map(move |own| format!("{prefix}{own}"))),
            );
            let offset = start + field.offset;
            match field.shape {
                Shape::Structure(run) if run.c_types.is_empty() => {
                    members.extend(self.members_at(run, &names, offset))
                }
                shape => {
                    let spellings = names.iter().flat_map(|name| self.designators(name)).collect();
                    let is_optional = own.contains(&"-");
                    members.push(Member { field: names[0].clone(), spellings, offset, shape, is_optional });
                }
            }
        }
        members
    }

    /// Only the last part of `res.linear.dev_ptr` is spelt anew.
    fn designators(&self, name: &str) -> Vec<String> {
        let (path, last) = name.split_at(name.rfind('.').map_or(0, |dot| dot + 1));
        let spellings =
            self.spellings(last).into_iter().filter(|it| !self.macros.contains(it) && !it.starts_with('_'));
        spellings.map(|last| format!("{path}{last}")).collect()
    }
}

impl Toolkit {
    /// Those that `tools/setup --tests` installs.
    pub fn all() -> [Self; 5] {
        let data = std::env::var_os("XDG_DATA_HOME").map(PathBuf::from);
        let root = data
            .unwrap_or_else(|| std::env::home_dir().unwrap().join(".local/share"))
            .join("redden/toolchain");
        let toolkit = |name, release, folder, views| Self {
            name: format!("{name} {release}"),
            release,
            folder: root.join(folder),
            views,
        };
        [
            toolkit("CUDA", 11, "cuda-11/include", CUDA_VIEWS),
            toolkit("CUDA", 12, "cuda-12/targets/x86_64-linux/include", CUDA_VIEWS),
            toolkit("CUDA", 13, "cuda-13/include", CUDA_VIEWS),
            toolkit("HIP", 6, "hip-headers", HIP_VIEWS),
            toolkit("HIP", 7, "hip-7-headers", HIP_VIEWS),
        ]
    }

    /// Those of some C types that this release has.
    pub fn own<'a>(&self, facts: &Facts, names: &'a [CName]) -> Vec<&'a str> {
        let is_own = |it: &&CName| {
            it.release.is_none_or(|release| release == self.release) && facts.types.contains_key(it.name)
        };
        names.iter().filter(is_own).map(|it| it.name).collect()
    }

    fn compiler(&self, name: &str, folder: &Path) -> Command {
        let mut command = Command::new(name);
        command.current_dir(folder).args(["-w", "-D__HIP_PLATFORM_AMD__", "-isystem"]).arg(&self.folder);
        command
    }

    /// Finds these functions, and all the types and constants of `redden_abi`.
    pub fn facts(&self, functions: &BTreeSet<&str>) -> Facts {
        let mut facts = Facts::default();
        let headers = BTreeSet::from_iter(self.views.iter().map(|view| view.1));
        let includes: String = headers.into_iter().map(|header| format!("#include <{header}>\n")).collect();
        self.read_names(&mut facts, &includes);
        self.read_types(&mut facts, &includes);
        for &(interface, header, switch) in self.views {
            for (name, c) in self.prototypes(&format!("#define {switch}\n#include <{header}>\n"), functions) {
                // The driver's old forms come last, and add only the names that are new.
                facts.functions.entry(name).or_insert((interface, c));
            }
        }
        facts
    }

    fn read_names(&self, facts: &mut Facts, includes: &str) {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("names.c"), includes).unwrap();
        let text = run(self.compiler("gcc", folder.path()).args(["-E", "-P", "-dD", "names.c"]));
        let words = |line: &str| {
            Vec::from_iter(line.split(|c: char| !c.is_alphanumeric() && c != '_').map(String::from))
        };
        for line in text.lines() {
            let defined = line.strip_prefix("#define ").map(|rest| words(rest).swap_remove(0));
            facts.macros.extend(defined.clone());
            for word in defined.map_or_else(|| words(line), |name| vec![name]) {
                facts.spellings.entry(plain(&word)).or_default().insert(word);
            }
        }
    }

    fn read_types(&self, facts: &mut Facts, includes: &str) {
        let (mut queries, mut constants) = (String::new(), BTreeSet::new());
        for shape in redden_abi::TYPES.concat() {
            let (c_types, members) = match shape {
                Shape::Structure(structure) => (structure.c_types, facts.members(structure)),
                Shape::Enumeration(enumeration) => {
                    constants.extend(
                        enumeration.constants.iter().flat_map(|it| super::c_names(facts, enumeration, it)),
                    );
                    (enumeration.c_types, Vec::new())
                }
                _ => unreachable!(),
            };
            for name in c_types
                .iter()
                .map(|it| it.name)
                .filter(|name| facts.spellings(name).iter().any(|it| it == name))
            {
                writeln!(queries, "TYPE(\"type {name}\", {name})").unwrap();
                for member in members.iter().flat_map(|member| &member.spellings) {
                    writeln!(queries, "MEMBER(\"member {name} {member}\", {name}, {member})").unwrap();
                }
            }
        }
        queries.extend(constants.iter().map(|name| format!("CONSTANT({name})\n")));
        for line in self.ask(includes, &queries).lines() {
            let words = &mut line.split(' ');
            let mut word = || words.next().unwrap().to_owned();
            match word().as_str() {
                "type" => _ = facts.types.insert(word(), C::parse(words)),
                "member" => {
                    _ = facts.members.insert((word(), word()), (word().parse().unwrap(), C::parse(words)))
                }
                name => _ = facts.constants.insert(name.into(), word().parse().unwrap()),
            }
        }
    }

    /// The C compiler lists the prototypes, since in C++ many are overloaded.
    fn prototypes(&self, includes: &str, wanted: &BTreeSet<&str>) -> Vec<(String, C)> {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("list.c"), includes).unwrap();
        run(self.compiler("gcc", folder.path()).args(["-fsyntax-only", "-aux-info", "list", "list.c"]));
        let mut queries = String::new();
        for line in std::fs::read_to_string(folder.path().join("list")).unwrap().lines() {
            let Some((_, prototype)) = line.split_once("*/ extern ") else { continue };
            let (head, parameters) = prototype.trim_end_matches(';').split_once(" (").unwrap();
            let (result, name) = head.split_at(head.rfind([' ', '*']).unwrap() + 1);
            if wanted.contains(name) {
                let parameters = parameters.replace("_Bool", "bool").replace("/* ??? */", "");
                writeln!(queries, "TYPE(\"{name}\", {result} ({parameters})").unwrap();
            }
        }
        let parse = |line: &str| {
            line.split_once(' ').map(|(name, rest)| (name.into(), C::parse(&mut rest.split(' '))))
        };
        self.ask(includes, &queries).lines().filter_map(parse).collect()
    }

    /// Runs a program made of the macros of `describe.hpp`.
    fn ask(&self, includes: &str, queries: &str) -> String {
        let folder = tempfile::tempdir().unwrap();
        let program = format!("{}{includes}int main() {{\n{queries}}}\n", include_str!("describe.hpp"));
        std::fs::write(folder.path().join("ask.cpp"), program).unwrap();
        run(self.compiler("g++", folder.path()).args(["-std=c++20", "ask.cpp", "-o", "ask"]));
        run(&mut Command::new(folder.path().join("ask")))
    }
}
