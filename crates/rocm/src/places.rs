//! The places where ROCm may be.

use std::cmp::Reverse;
use std::fmt;
use std::path::{Path, PathBuf};

use redden_cache::{package_folders, path_variable};

/// The folders that hold one release's libraries. With none, it is whatever the dynamic loader finds by name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Installation(Vec<PathBuf>);

/// What a pattern matches below a folder, the highest version first.
fn below(folder: &Path, pattern: &str) -> Vec<PathBuf> {
    let pattern = format!("{}/{pattern}", glob::Pattern::escape(&folder.to_string_lossy()));
    let mut found = Vec::from_iter(glob::glob(&pattern).into_iter().flatten().flatten());
    found.sort_by_cached_key(|path| {
        let text = path.to_string_lossy();
        Reverse(Vec::from_iter(
            text.split(|c: char| !c.is_ascii_digit()).filter_map(|part| part.parse::<u64>().ok()),
        ))
    });
    found
}

impl Installation {
    /// The one that has libraries in this folder. AMD's wheels keep the runtime and the rest in packages side by side.
    pub fn around(folder: &Path) -> Self {
        let is_wheel = |package: &&Path| {
            package.file_name().is_some_and(|name| name.to_string_lossy().starts_with("_rocm_sdk_"))
        };
        let packages = folder.parent().filter(is_wheel).and_then(Path::parent);
        let others = packages.map(|packages| below(packages, "_rocm_sdk_libraries*/lib")).unwrap_or_default();
        Self([folder.into()].into_iter().chain(others).collect())
    }

    pub(crate) fn is_on_loaders_path(&self) -> bool {
        self.0.is_empty()
    }

    /// The first of these files that it has.
    pub fn library(&self, names: &[&str]) -> Option<PathBuf> {
        names
            .iter()
            .flat_map(|name| self.0.iter().map(move |folder| folder.join(name)))
            .find(|path| path.is_file())
    }

    /// A file such as `bin/hipcc`, by its path from the installation's top.
    pub fn file(&self, path: &str) -> Option<PathBuf> {
        Some(self.0.first()?.parent()?.join(path)).filter(|path| path.is_file())
    }
}

impl fmt::Display for Installation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.first() {
            Some(folder) => folder.display().fmt(f),
            None => f.write_str("the loader's path"),
        }
    }
}

/// A top such as `/opt/rocm`, which from ROCm 7.14 on holds a folder for each release.
fn within(top: &Path) -> Vec<PathBuf> {
    ["lib", "core/lib", "core-*/lib"].into_iter().flat_map(|pattern| below(top, pattern)).collect()
}

/// In the order in which they are tried: the user's own choice, the active Python or conda environment, the loader's path,
/// and then the system's.
pub fn installations() -> Vec<Installation> {
    let environments = Vec::from_iter(["VIRTUAL_ENV", "CONDA_PREFIX"].into_iter().filter_map(path_variable));
    let users = path_variable("HOME").map(|home| home.join(".local"));
    let packages = environments.iter().chain(&users).flat_map(|top| below(top, "lib/python3*/site-packages"));
    let packages = Vec::from_iter(package_folders().into_iter().chain(packages));
    arrange(path_variable("ROCM_PATH").as_deref(), &packages, &environments, "/".as_ref())
}

fn arrange(
    chosen: Option<&Path>,
    packages: &[PathBuf],
    environments: &[PathBuf],
    root: &Path,
) -> Vec<Installation> {
    let wheels = packages.iter().flat_map(|folder| below(folder, "_rocm_sdk_core*/lib"));
    let own = chosen
        .into_iter()
        .flat_map(within)
        .chain(wheels)
        .chain(environments.iter().map(|top| top.join("lib")));
    let tops = [root.join("opt/rocm")].into_iter().chain(below(root, "opt/rocm-*"));
    let distributions = ["usr/lib/x86_64-linux-gnu", "usr/lib64"].map(|folder| root.join(folder));
    let systems = tops.flat_map(|top| within(&top)).chain(distributions);
    let around = |folder: PathBuf| Installation::around(&folder);
    own.map(around).chain([Installation(Vec::new())]).chain(systems.map(around)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_layout_is_found_in_its_turn_and_stays_apart() {
        let root = tempfile::Builder::new().prefix("[a] *").tempdir().unwrap();
        let order = [
            "mine/core/lib",
            "packages/_rocm_sdk_core/lib",
            "conda/lib",
            "opt/rocm/lib",
            "opt/rocm/core-10.0/lib",
            "opt/rocm/core-7.14/lib",
            "opt/rocm-7.2.0/lib",
            "opt/rocm-6.3.4/lib",
            "usr/lib64",
        ];
        let blas = "packages/_rocm_sdk_libraries_gfx120X_all/lib/blas";
        for file in order.map(|folder| format!("{folder}/hip")).iter().map(String::as_str).chain([blas]) {
            std::fs::create_dir_all(root.path().join(file).parent().unwrap()).unwrap();
            std::fs::write(root.path().join(file), "").unwrap();
        }
        let at = |path: &str| root.path().join(path);
        let found = arrange(Some(&at("mine")), &[at("packages")], &[at("conda")], root.path());
        let each = |name| Vec::from_iter(found.iter().filter_map(|it| it.library(&[name])));
        assert_eq!(each("hip"), order.map(|folder| at(folder).join("hip")));
        assert_eq!(each("blas"), [at(blas)]);
        assert_eq!(found[1].library(&["blas"]), Some(at(blas)));
    }
}
