//! Ports files and folders. A first pass learns each source's includes and names; a second ports one file at a time,
//! so memory is bounded by the largest few.

mod find;
mod write;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use self::find::{Found, normalised};
pub use self::write::Destination;
use crate::compat::{self, Needs};
use crate::diagnostic::{Finding, Rule};
use crate::files::{self, Language};
use crate::source::{self, Include, Local, Place, Ported, Survey};
use crate::{Change, Diagnostic, Options, Report, build};

pub struct Tree {
    options: Options,
    /// Absolute. Every other path is relative to it.
    root: PathBuf,
    /// The root as the user would name it.
    shown: PathBuf,
    files: BTreeMap<PathBuf, File>,
    by_name: FxHashMap<String, Vec<PathBuf>>,
    /// Folders, and links that are not to files.
    others: Vec<PathBuf>,
    has_own_names: bool,
    per_thread_streams: bool,
}

struct File {
    survey: Survey,
    renamed: PathBuf,
    /// Why it keeps its name.
    collision: Option<Finding>,
}

impl Tree {
    /// Finds the files, and for those that are named, the local headers that they include.
    pub fn open(paths: &[PathBuf], options: Options, destination: &Destination) -> Result<Self> {
        let Found { root, shown, files, others } = Found::under(paths, destination.folder())?;
        let mut tree = Self {
            options,
            root,
            shown,
            others,
            files: BTreeMap::new(),
            by_name: FxHashMap::default(),
            has_own_names: false,
            per_thread_streams: false,
        };
        let mut pending = files;
        while !pending.is_empty() {
            let surveyed: Vec<_> =
                pending.into_par_iter().map(|path| Ok((tree.survey(&path)?, path))).collect::<Result<_>>()?;
            let includes = surveyed
                .iter()
                .flat_map(|(survey, path)| survey.includes.iter().map(move |include| (path, include)));
            let headers = includes.filter_map(|(path, include)| {
                Some(tree.on_disk(path, include)?.strip_prefix(&tree.root).ok()?.to_owned())
            });
            pending = headers.collect();
            for (survey, path) in surveyed {
                tree.has_own_names |= !survey.own.is_empty();
                tree.per_thread_streams |= survey.per_thread_streams;
                tree.by_name.entry(files::name(&path).into()).or_default().push(path.clone());
                tree.files.insert(path.clone(), File { survey, renamed: path, collision: None });
            }
            pending.retain(|path| !tree.files.contains_key(path));
            pending.sort();
            pending.dedup();
        }
        tree.choose_names();
        Ok(tree)
    }

    fn read(&self, path: &Path) -> Result<Vec<u8>> {
        fs::read(self.root.join(path))
            .with_context(|| format!("cannot read {}", self.shown.join(path).display()))
    }

    fn language(&self, path: &Path) -> Language {
        let is_ours =
            [self.options.to, self.options.to.other()].map(compat::file_name).contains(&files::name(path));
        if is_ours { Language::Other } else { files::language(path) }
    }

    fn survey(&self, path: &Path) -> Result<Survey> {
        Ok(match self.language(path) {
            Language::Source => Survey::of(&self.read(path)?, self.options.to),
            Language::Other => Survey::default(),
            _ => Survey::of_build_file(&self.read(path)?),
        })
    }

    fn choose_names(&mut self) {
        let mut taken = FxHashSet::default();
        for (path, file) in &mut self.files {
            let renamed = files::renamed(path, self.options.to, file.survey.has_device_code);
            if renamed != *path
                && (self.root.join(&renamed).symlink_metadata().is_ok() || !taken.insert(renamed.clone()))
            {
                let message =
                    format!("it keeps its name, because there is a {} already", files::name(&renamed));
                file.collision = Some(Finding::error(
                    Rule::Collision,
                    message,
                    "Rename or remove one of the two, and port again.",
                ));
            } else {
                file.renamed = renamed;
            }
        }
    }

    /// Where a compiler would find it, given the include folders.
    fn on_disk(&self, includer: &Path, include: &Include) -> Option<PathBuf> {
        let beside = include.quoted.then(|| self.root.join(includer).with_file_name(""));
        let folders = beside.iter().chain(&self.options.include_folders);
        folders
            .filter_map(|folder| Some(normalised(&std::path::absolute(folder.join(&include.name)).ok()?)))
            .find(|path| path.is_file())
    }

    /// The included file, if it is in the tree. Its folder may be one that only the build knows of.
    fn resolve(&self, includer: &Path, include: &Include) -> Result<(&PathBuf, &File), Local> {
        if let Some(path) = self.on_disk(includer, include) {
            return path
                .strip_prefix(&self.root)
                .ok()
                .and_then(|path| self.files.get_key_value(path))
                .ok_or(Local::Outside);
        }
        let is_platforms = crate::names::Names::to(self.options.to).get(&include.name).is_some();
        let tail = Path::new(include.name.trim_start_matches(['.', '/']));
        let namesakes = self.by_name.get(files::name(tail)).filter(|_| !is_platforms).into_iter().flatten();
        let closeness = |path: &&PathBuf| {
            path.components().zip(includer.components()).take_while(|(a, b)| a == b).count()
        };
        let nearest = namesakes.filter(|path| path.ends_with(tail)).max_by_key(closeness);
        nearest.and_then(|path| self.files.get_key_value(path)).ok_or(Local::Unknown)
    }

    /// The names that the headers of a file declare for themselves.
    fn inherited(&self, path: &Path, file: &File) -> FxHashSet<String> {
        let (mut names, mut seen, mut pending) =
            (FxHashSet::default(), FxHashSet::default(), vec![(path, file)]);
        while let Some((path, file)) = pending.pop() {
            let headers = file.survey.includes.iter().filter_map(|include| self.resolve(path, include).ok());
            for (path, header) in headers.filter(|(path, _)| seen.insert(*path)) {
                names.extend(header.survey.own.iter().cloned());
                pending.push((path, header));
            }
        }
        names
    }

    /// A file's text before and after, unless it is of a kind that is only copied.
    fn port_file(&self, path: &Path, file: &File) -> Result<Option<(Vec<u8>, Ported)>> {
        let (to, language, shown) = (self.options.to, self.language(path), self.shown.join(path));
        if language == Language::Other {
            return Ok(None);
        }
        let text = self.read(path)?;
        let mut ported = if language == Language::Source {
            let find_local = |include: &Include| match self.resolve(path, include) {
                Ok((_, header)) => Local::Ported(files::name(&header.renamed).into()),
                Err(local) => local,
            };
            let inherited =
                &if self.has_own_names { self.inherited(path, file) } else { FxHashSet::default() };
            let header = "../".repeat(path.components().count() - 1) + compat::file_name(to);
            let per_thread_streams = self.per_thread_streams;
            let place =
                Place { path: &shown, inherited, header, per_thread_streams, find_local: &find_local };
            source::port(&text, to, &place)
        } else {
            let renamed = |name: &str| {
                let namesakes = self
                    .by_name
                    .get(name)?
                    .iter()
                    .filter(|other| path.parent().is_some_and(|folder| other.starts_with(folder)));
                namesakes
                    .map(|other| files::name(&self.files[other].renamed))
                    .find(|new| *new != name)
                    .map(str::to_owned)
            };
            let target = self.options.target.as_deref().unwrap_or(to.pick("gfx1100", "sm_89"));
            build::port(&shown, &text, &build::Context { to, target, renamed: &renamed })
        };
        ported.diagnostics.splice(0..0, file.collision.clone().map(|finding| finding.at(&shown, 1, 1)));
        Ok(Some((text, ported)))
    }

    /// Nothing is changed unless every file could be read and staged.
    pub fn port(&self, destination: &Destination) -> Result<Report> {
        let stage = destination.stage(&self.root)?;
        let port = |(path, file): (&PathBuf, &File)| {
            let Some((before, ported)) = self.port_file(path, file)? else {
                return Ok((stage.keep(path)?, None, Needs::default(), Vec::new()));
            };
            let is_changed = before != ported.text || file.renamed != *path;
            let staged = if is_changed {
                stage.change(Some((path, &before)), &file.renamed, &ported.text)?
            } else {
                stage.keep(path)?
            };
            let change = is_changed.then(|| Change { from: path.clone(), to: file.renamed.clone() });
            Ok((staged, change, ported.needs, ported.diagnostics))
        };
        let outcomes: Vec<(_, _, _, Vec<Diagnostic>)> =
            self.files.par_iter().map(port).collect::<Result<_>>()?;
        let (to, mut needs, mut staged) = (self.options.to, Needs::default(), Vec::new());
        let mut report = Report {
            to,
            root: self.shown.clone(),
            changed: Vec::new(),
            header: None,
            diagnostics: Vec::new(),
            diff: Vec::new(),
        };
        for (file, change, its_needs, diagnostics) in outcomes {
            staged.push(file);
            report.changed.extend(change);
            report.diagnostics.extend(diagnostics);
            needs |= its_needs;
        }
        if !needs.is_empty() {
            let name = Path::new(compat::file_name(to));
            let before = self.root.join(name).exists().then(|| self.read(name)).transpose()?;
            let earlier = before.as_ref().map(|text| Needs::of_header(to, &String::from_utf8_lossy(text)));
            let Some(earlier) = earlier.unwrap_or(Some(Needs::default())) else {
                bail!(
                    "{} is in the way of the compatibility header; rename it",
                    self.shown.join(name).display()
                );
            };
            if !earlier.contains(needs) {
                needs |= earlier;
                staged.push(stage.change(
                    before.as_deref().map(|text| (name, text)),
                    name,
                    needs.header(to).as_bytes(),
                )?);
                report.header = Some(compat::file_name(to));
            }
        }
        report.diff = stage.commit(staged, &self.others)?;
        Ok(report)
    }
}
