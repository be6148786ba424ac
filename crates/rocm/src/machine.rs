//! What Linux says of the machine's Radeons, for when HIP shows none.

use std::path::{Path, PathBuf};

const AMD: &str = "0x1002";

/// The top of the file system.
pub struct Machine(PathBuf);

impl Default for Machine {
    fn default() -> Self {
        Self("/".into())
    }
}

impl Machine {
    fn texts(&self, pattern: &str) -> impl Iterator<Item = String> + use<> {
        let pattern = Path::new(&glob::Pattern::escape(&self.0.to_string_lossy())).join(pattern);
        let files = glob::glob(&pattern.to_string_lossy()).into_iter().flatten().flatten();
        files.filter_map(|file| std::fs::read_to_string(file).ok())
    }

    /// The kernel's driver for computing, or that of WSL.
    pub fn has_driver(&self) -> bool {
        ["dev/kfd", "dev/dxg"].iter().any(|node| self.0.join(node).exists())
    }

    /// The chips that the driver knows, such as `gfx1031`.
    pub fn chips(&self) -> Vec<String> {
        let version = |text: String| {
            text.lines().find_map(|line| line.strip_prefix("gfx_target_version ")?.parse().ok())
        };
        let versions = self.texts("sys/class/kfd/kfd/topology/nodes/*/properties").filter_map(version);
        let name = |it: u32| format!("gfx{}{:x}{:x}", it / 10_000, it / 100 % 100, it % 100);
        versions.filter(|&it| it != 0).map(name).collect()
    }

    /// Why HIP may see no GPU here, and what to try.
    pub fn obstacle(&self) -> String {
        if !self.has_driver() {
            return match self.texts("sys/class/drm/card*/device/vendor").any(|vendor| vendor.trim() == AMD) {
                true => "this machine has an AMD GPU, but no /dev/kfd; load the amdgpu driver, or give the container \
                         --device /dev/kfd --device /dev/dri"
                    .into(),
                false => "there is no AMD GPU".into(),
            };
        }
        let opened = std::fs::File::options().read(true).write(true).open(self.0.join("dev/kfd"));
        if opened.is_err_and(|error| error.kind() == std::io::ErrorKind::PermissionDenied) {
            return "this user may not open /dev/kfd; run `sudo usermod -aG render,video $USER`, and log in again".into();
        }
        match self.chips().join(" and ") {
            chips if chips.is_empty() => {
                "the amdgpu driver has no GPU to compute on; `sudo dmesg | grep amdgpu` may say why".into()
            }
            chips => format!(
                "the driver has a {chips}; check that this user may open /dev/dri/renderD*, that no HIP_VISIBLE_DEVICES or \
                 ROCR_VISIBLE_DEVICES hides it, and that this ROCm is new enough for it"
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_obstacle_is_named() {
        let root = tempfile::tempdir().unwrap();
        let after = |file: &str, text: &str| {
            std::fs::create_dir_all(root.path().join(file).parent().unwrap()).unwrap();
            std::fs::write(root.path().join(file), text).unwrap();
            Machine(root.path().into()).obstacle()
        };
        assert_eq!(after("sys/class/drm/card0/device/vendor", "0x8086\n"), "there is no AMD GPU");
        assert!(after("sys/class/drm/card1/device/vendor", "0x1002\n").contains("--device /dev/kfd"));
        assert!(after("dev/kfd", "").contains("dmesg"));
        let nodes = "sys/class/kfd/kfd/topology/nodes";
        assert!(after(&format!("{nodes}/0/properties"), "gfx_target_version 0\n").contains("dmesg"));
        assert!(
            after(&format!("{nodes}/1/properties"), "a 1\ngfx_target_version 100301\n")
                .contains("has a gfx1031;")
        );
    }
}
