//! Ports files and folders. A first pass learns each source's includes and names; a second ports one file at a time,
//! so memory is bounded by the largest few.

mod find;
mod index;
mod journal;
mod patch;
mod record;
mod write;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use self::find::{Found, normalised};
use self::index::Index;
pub use self::write::Destination;
use self::write::{Stage, Staged};
use crate::compat::{self, Needs};
use crate::diagnostic::{Finding, Rule};
use crate::files::{self, Language};
use crate::source::{self, Include, Inherited, Local, Place, Ported, Survey, Traits};
use crate::{Change, Diagnostic, Options, Report, build};

pub struct Tree {
    options: Options,
    /// Absolute. Every other path is relative to it.
    root: PathBuf,
    /// The root as the user would name it.
    shown: PathBuf,
    files: BTreeMap<PathBuf, File>,
    /// Folders, and links that are not to files.
    others: Vec<PathBuf>,
    traits: Traits,
    /// For a file that is compiled together with a layer for HIP, the file that has the layer.
    shims: FxHashMap<PathBuf, PathBuf>,
}

struct File {
    survey: Survey,
    /// For each of its includes, the file in the tree, or what else is known of it.
    headers: Vec<Result<PathBuf, Local>>,
    renamed: PathBuf,
    /// Why it keeps its name.
    collision: Option<Finding>,
}

/// A source file that is compiled by itself. Its paths are relative to the tree's root.
pub struct Unit {
    pub original: PathBuf,
    pub ported: PathBuf,
    /// Where the headers of the tree that it includes are found.
    pub include_folders: BTreeSet<PathBuf>,
    /// Whether it may hold kernels.
    pub is_for_gpu: bool,
    /// Whether it or one of those headers concerns the GPU.
    pub concerns_gpu: bool,
}

/// What becomes of one file.
struct Outcome {
    staged: Staged,
    is_changed: bool,
    needs: Needs,
    diagnostics: Vec<Diagnostic>,
}

impl Tree {
    /// Finds the files, and for those that are named, the local headers that they include.
    pub fn open(paths: &[PathBuf], options: Options, destination: &Destination) -> Result<Self> {
        let is_in_place = matches!(destination, Destination::InPlace);
        let paths = if is_in_place { &journal::finish_interrupted(paths)? } else { paths };
        let Found { root, shown, files, others } = Found::under(paths, destination.folder())?;
        let mut tree = Self {
            options,
            root,
            shown,
            others,
            files: BTreeMap::new(),
            traits: Traits::default(),
            shims: FxHashMap::default(),
        };
        let mut pending = files;
        while !pending.is_empty() {
            let surveyed: Vec<_> =
                pending.into_par_iter().map(|path| tree.survey(path)).collect::<Result<_>>()?;
            pending = surveyed.iter().flat_map(|file| file.headers.iter().flatten().cloned()).collect();
            for file in surveyed {
                tree.traits |= file.survey.traits;
                tree.files.insert(file.renamed.clone(), file);
            }
            pending.retain(|path| !tree.files.contains_key(path));
            pending.sort();
            pending.dedup();
        }
        tree.find_other_headers();
        if tree.traits.shim {
            tree.shims = tree.find_shims();
        }
        if !tree.options.keep_names {
            tree.choose_names();
        }
        Ok(tree)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// One of its files, as the user would name it.
    pub fn shown(&self, path: &Path) -> PathBuf {
        self.shown.join(path)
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

    fn survey(&self, path: PathBuf) -> Result<File> {
        let survey = match self.language(&path) {
            Language::Source => Survey::of(&self.read(&path)?, self.options.to),
            Language::Other => Survey::default(),
            _ => Survey::of_build_file(&self.read(&path)?),
        };
        let header = |include| {
            let found = self.on_disk(&path, include).ok_or(Local::Unknown)?;
            found.strip_prefix(&self.root).map(PathBuf::from).map_err(|_| Local::Outside)
        };
        Ok(File {
            headers: survey.includes.iter().map(header).collect(),
            survey,
            renamed: path,
            collision: None,
        })
    }

    /// A header's folder may be one that only the build knows of.
    fn find_other_headers(&mut self) {
        let paths = Vec::from_iter(self.files.keys().cloned());
        let (index, platforms) = (Index::new(paths.iter()), crate::names::Names::to(self.options.to));
        for (path, file) in &mut self.files {
            for (include, header) in file.survey.includes.iter().zip(&mut file.headers) {
                if matches!(header, Err(Local::Unknown)) && platforms.get(&include.name).is_none() {
                    let tail = Path::new(include.name.trim_start_matches(['.', '/']));
                    *header = index.nearest(tail, path).map(PathBuf::from).ok_or(Local::Unknown);
                }
            }
        }
    }

    /// Before any file is renamed.
    fn find_shims(&self) -> FxHashMap<PathBuf, PathBuf> {
        let mut shims = FxHashMap::default();
        for file in self.files.values() {
            let together = [self.headers(file), vec![file]].concat();
            if let Some(shim) = together.iter().find(|file| file.survey.traits.shim) {
                shims.extend(together.iter().map(|file| (file.renamed.clone(), shim.renamed.clone())));
            }
        }
        shims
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

    /// The headers of the tree that a file includes, however indirectly.
    fn headers<'a>(&'a self, file: &'a File) -> Vec<&'a File> {
        let (mut found, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), vec![file]);
        while let Some(file) = pending.pop() {
            let new = file.headers.iter().flatten().filter(|&path| seen.insert(path));
            for header in new.filter_map(|path| self.files.get(path)) {
                found.push(header);
                pending.push(header);
            }
        }
        found
    }

    pub fn units(&self) -> Vec<Unit> {
        let unit = |(path, file): (&PathBuf, &File)| {
            let all = [self.headers(file), vec![file]].concat();
            let found = all.iter().flat_map(|file| file.survey.includes.iter().zip(&file.headers));
            let folder = |(include, header): (&Include, &Result<PathBuf, _>)| {
                let depth = Path::new(include.name.trim_start_matches(['.', '/'])).components().count();
                header.as_ref().ok()?.ancestors().nth(depth).map(PathBuf::from)
            };
            Unit {
                original: path.clone(),
                ported: file.renamed.clone(),
                include_folders: found.filter_map(folder).collect(),
                is_for_gpu: files::is_for_gpu(path) || file.survey.has_device_code,
                concerns_gpu: files::is_for_gpu(path) || all.iter().any(|file| file.survey.includes_platform),
            }
        };
        let included =
            FxHashSet::from_iter(self.files.values().flat_map(|file| file.headers.iter().flatten()));
        self.files
            .iter()
            .filter(|(path, _)| files::is_compiled(path) && !included.contains(path))
            .map(unit)
            .collect()
    }

    fn port_source(&self, path: &Path, file: &File, text: &[u8]) -> Ported {
        let find_local = |include: &Include| {
            let position = file.survey.includes.iter().position(|known| known == include);
            match position.map(|position| &file.headers[position]) {
                Some(Ok(header)) => Local::Ported(files::name(&self.files[header].renamed).into()),
                Some(Err(local)) => local.clone(),
                None => Local::Unknown,
            }
        };
        let headers = self.headers(file);
        let shims = self.shims.get(path).into_iter().map(|shim| &self.files[shim]);
        let together = || headers.iter().copied().chain([file]);
        let inherited =
            &Inherited::from_iter(headers.iter().copied().chain(shims).map(|header| &header.survey))
                .beside(file.survey.traits);
        let is_missing = |(include, header): (&Include, &Result<_, _>)| {
            include.quoted && header.is_err() && !include.is_of(self.options.to.other())
        };
        let sees_declarations = files::is_compiled(path)
            && !together().any(|file| file.survey.includes.iter().zip(&file.headers).any(is_missing));
        let header = "../".repeat(path.components().count() - 1) + compat::file_name(self.options.to);
        let place = Place {
            path: &self.shown.join(path),
            inherited,
            header,
            traits: self.traits,
            sees_declarations,
            find_local: &find_local,
        };
        source::port(text, self.options.to, &place)
    }

    fn port_build_file(&self, path: &Path, text: &[u8], index: &Index) -> Ported {
        let Options { to, ref target, keep_names, .. } = self.options;
        let renamed = |name: &str| {
            let nearest = index.nearest(Path::new(name), path)?;
            let is_below = path.parent().is_some_and(|folder| nearest.starts_with(folder));
            Some(files::name(&self.files[nearest].renamed).to_owned()).filter(|new| is_below && new != name)
        };
        let target = target.as_deref().unwrap_or(to.pick("gfx1100", "sm_89"));
        build::port(
            &self.shown.join(path),
            text,
            &build::Context { to, target, keep_names, renamed: &renamed },
        )
    }

    /// Where a link points after the port, if that is in the tree.
    fn new_target(&self, path: &Path) -> Option<PathBuf> {
        let target = self.root.join(path).read_link().ok()?;
        let place = self.root.join(path).with_file_name(&target);
        let place = place.parent()?.canonicalize().ok()?.join(place.file_name()?);
        let renamed = &self.files.get(place.strip_prefix(&self.root).ok()?)?.renamed;
        Some(match target.is_absolute() {
            true => Path::new(&"../".repeat(path.components().count() - 1)).join(renamed),
            false => target.with_file_name(renamed.file_name()?),
        })
    }

    fn port_file(
        &self,
        path: &Path,
        file: &File,
        index: &Index,
        stage: &Stage,
        is_copy: bool,
    ) -> Result<Outcome> {
        let unported = |staged, is_changed| Outcome {
            staged,
            is_changed,
            needs: Needs::default(),
            diagnostics: Vec::new(),
        };
        if let Some(target) = self.new_target(path) {
            return Ok(unported(stage.link(path, &file.renamed, &target)?, file.renamed != path));
        }
        let language = self.language(path);
        if language == Language::Other {
            return Ok(unported(stage.keep(path)?, false));
        }
        let (before, shown) = (self.read(path)?, self.shown.join(path));
        let Ported { text, needs, mut diagnostics } = match language {
            Language::Source => self.port_source(path, file, &before),
            _ => self.port_build_file(path, &before, index),
        };
        diagnostics.splice(0..0, file.collision.clone().map(|finding| finding.at(&shown, 1, 1)));
        let is_changed = before != text || file.renamed != path;
        if is_changed && !is_copy && self.root.join(path).is_symlink() {
            let (message, advice) =
                ("it is a link to a file that is not ported", "Port a folder that holds both.");
            let diagnostics = vec![Finding::error(Rule::MissingHeader, message, advice).at(&shown, 1, 1)];
            return Ok(Outcome { diagnostics, ..unported(Staged::Nothing, false) });
        }
        let staged = if is_changed {
            stage.change(Some((path, &before)), &file.renamed, &text)?
        } else {
            stage.keep(path)?
        };
        Ok(Outcome { staged, is_changed, needs, diagnostics })
    }

    /// The compatibility header, unless the tree has one with all that is needed.
    fn stage_header(&self, mut needs: Needs, stage: &Stage) -> Result<Option<Staged>> {
        let (to, name) = (self.options.to, Path::new(compat::file_name(self.options.to)));
        let before = self.root.join(name).exists().then(|| self.read(name)).transpose()?;
        let earlier = before.as_ref().map(|text| Needs::of_header(to, &String::from_utf8_lossy(text)));
        let Some(earlier) = earlier.unwrap_or(Some(Needs::default())) else {
            bail!("{} is in the way of the compatibility header; rename it", self.shown.join(name).display());
        };
        if earlier.contains(needs) {
            return Ok(None);
        }
        needs |= earlier;
        stage.change(before.as_deref().map(|text| (name, text)), name, needs.header(to).as_bytes()).map(Some)
    }

    /// Nothing is changed unless every file could be read and staged.
    pub fn port(&self, destination: &Destination) -> Result<Report> {
        let (stage, index) = (destination.stage(&self.root)?, Index::new(self.files.keys()));
        let port = |(path, file): (&PathBuf, &File)| {
            self.port_file(path, file, &index, &stage, destination.folder().is_some())
        };
        let outcomes: Vec<Outcome> = self.files.par_iter().map(port).collect::<Result<_>>()?;
        let (to, mut needs, mut staged) = (self.options.to, Needs::default(), Vec::new());
        let (changed, diagnostics, diff) = Default::default();
        let mut report = Report { to, root: self.shown.clone(), changed, header: None, diagnostics, diff };
        for ((path, file), outcome) in self.files.iter().zip(outcomes) {
            report
                .changed
                .extend(outcome.is_changed.then(|| Change { from: path.clone(), to: file.renamed.clone() }));
            report.diagnostics.extend(outcome.diagnostics);
            needs |= outcome.needs;
            staged.push(outcome.staged);
        }
        if !needs.is_empty()
            && let Some(header) = self.stage_header(needs, &stage)?
        {
            let name = compat::file_name(to);
            staged.retain(|file| !matches!(file, Staged::File { name: kept, .. } if kept == Path::new(name)));
            staged.push(header);
            report.header = Some(name);
        }
        let is_input =
            |path: &Path| path.strip_prefix(&self.root).is_ok_and(|path| self.files.contains_key(path));
        report.diff = stage.commit(staged, &self.others, is_input, self.options.force)?;
        Ok(report)
    }
}
