//! The names of ATen and c10 as PyTorch's builds for ROCm have them. A tensor's device is still called CUDA there.

use super::Porter;
use crate::diagnostic::{Finding, Rule};
use crate::syntax::At;

/// These become HIP's with "MasqueradingAsCUDA" after them, in the namespace `hip`.
const MASQUERADING: [&str; 12] = [
    "CUDAGuard",
    "OptionalCUDAGuard",
    "CUDAStreamGuard",
    "OptionalCUDAStreamGuard",
    "CUDAMultiStreamGuard",
    "CUDAStream",
    "CUDACachingAllocator",
    "getCurrentCUDAStream",
    "getDefaultCUDAStream",
    "setCurrentCUDAStream",
    "getStreamFromPool",
    "getStreamFromExternal",
];
/// c10's functions, which `at::cuda` only borrows.
const OF_C10: [&str; 5] =
    ["current_device", "set_device", "device_count", "device_synchronize", "warn_or_error_on_sync"];

/// What a header of PyTorch's is called there.
pub fn header(name: &str) -> Option<String> {
    let masquerading = |what| Some(format!("ATen/hip/impl/HIP{what}MasqueradingAsCUDA.h"));
    match name {
        "c10/cuda/CUDAGuard.h" => masquerading("GuardImpl"),
        "c10/cuda/CUDAStream.h" => masquerading("Stream"),
        "c10/cuda/CUDACachingAllocator.h" => masquerading("CachingAllocator"),
        _ if name.starts_with("THC/") => Some(name.replace("THC", "THH")),
        _ => ["ATen/cuda/", "c10/cuda/", "ATen/native/cuda/"]
            .iter()
            .any(|folder| name.starts_with(folder))
            .then(|| name.replacen("/cuda/", "/hip/", 1).replace("CUDA", "HIP")),
    }
}

impl<'a> Porter<'a> {
    /// True if the token is one of PyTorch's.
    pub(super) fn pytorch(&mut self, token: At<'a>) -> bool {
        let (name, outer, member) = (token.text(), token.qualifier(), token.next().next());
        let is_in = |namespaces: &[&str]| outer.is_some_and(|outer| outer.is_any(namespaces));
        let renamed = match name {
            "cuda" if is_in(&["at", "c10"]) && (member.is_any(&MASQUERADING) || member.is_any(&OF_C10)) => {
                "hip".into()
            }
            "C10_CUDA_CHECK" => "C10_HIP_CHECK".into(),
            "C10_CUDA_KERNEL_LAUNCH_CHECK" if member.is(")") => {
                self.edits.replace(token.span().start..member.span().end, "C10_HIP_CHECK(hipGetLastError())");
                return true;
            }
            _ if name.starts_with("C10_CUDA_") || name == "cuda" && is_in(&["c10"]) => {
                let name = if name == "cuda" { format!("c10::cuda::{}", member.text()) } else { name.into() };
                let advice = "Older versions of PyTorch give it HIP's spelling there, and newer ones CUDA's. Write the one that you need.";
                self.report(
                    token,
                    Finding::error(Rule::NoCounterpart, format!("{name} has no one name on ROCm"), advice),
                );
                return true;
            }
            "recordStream" if is_in(&["CUDACachingAllocator"]) => "recordStreamMasqueradingAsCUDA".into(),
            _ if MASQUERADING.contains(&name) && is_in(&["cuda"]) => {
                name.replace("CUDA", "HIP") + "MasqueradingAsCUDA"
            }
            _ => return false,
        };
        self.replace(token, renamed);
        true
    }
}
